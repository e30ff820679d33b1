/** The names of hidden characters. */
export const CHARACTERS = {
  "U+{0} ¦zero-width space": "U+{0}零宽空格",
  "U+{0} ¦zero-width non-joiner": "U+{0}零宽不连字",
  "U+{0} ¦zero-width joiner": "U+{0}零宽连字",
  "U+{0} ¦zero-width no-break space": "U+{0}零宽不换行空格",
  "U+{0} ¦soft hyphen": "U+{0}软连字符",
  "U+{0} ¦text direction control": "U+{0}文字方向控制符",
  "U+{0} ¦tag character": "U+{0}标签字符",
  "U+{0} ¦variation selector": "U+{0}变体选择符",
  "U+{0} ¦control character": "U+{0}控制字符",
  "U+{0} ¦invisible character": "U+{0}不可见字符",
};
