// Each script hands the line up to the cursor to `loadout __complete`, and knows nothing of the commands itself. The
// answer is `words` or `files` on the first line, then a candidate on each, with a tab before its description. No
// candidate is ever evaluated.

const bash = `# Completion for loadout. In ~/.bashrc: source <(loadout completion bash)
_loadout() {
  local mode candidate
  COMPREPLY=()
  {
    IFS= read -r mode
    while IFS= read -r candidate; do COMPREPLY+=("$candidate"); done
  } < <(loadout __complete -- "\${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
  if [[ $mode == files ]]; then compopt -o default 2>/dev/null; fi
  return 0
}
complete -F _loadout loadout
`;

const zsh = `#compdef loadout
# Completion for loadout. In ~/.zshrc, after compinit: source <(loadout completion zsh)
_loadout() {
  local -a lines candidates
  local line
  lines=("\${(@f)$(loadout __complete -- "\${(j: :)words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null)}")
  for line in "\${(@)lines[2,-1]}"; do
    line=\${\${line//\\\\/\\\\\\\\}//:/\\\\:}
    candidates+=("\${line/$'\\t'/:}")
  done
  if (( $#candidates )); then
    _describe loadout candidates
  elif [[ $lines[1] == files ]]; then
    compset -P '--*='
    _files
  fi
}
if [[ $funcstack[1] == _loadout ]]; then _loadout "$@"; else compdef _loadout loadout; fi
`;

const fish = `# Completion for loadout. Save it as ~/.config/fish/completions/loadout.fish
function __loadout_complete
    set -l lines (loadout __complete -- (commandline -cp | string collect) 2>/dev/null)
    if set -q lines[2]
        printf '%s\\n' $lines[2..-1]
    else if test "$lines[1]" = files
        __fish_complete_path (commandline -ct)
    end
end
complete -c loadout -f -a '(__loadout_complete)'
`;

export const SCRIPTS: Record<string, string> = { bash, zsh, fish };
