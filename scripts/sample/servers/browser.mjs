import { flag, listOf, number, object, oneOf, text, tool } from "./schema.mjs";

const element = {
  element: text("What the element is, in words, to show to the user when asking for permission"),
  ref: text("The element's reference in the latest outline of the page, such as e42"),
};
const timeout = { "timeout?": number("How long to wait, in milliseconds. The default is 5000.") };

export const instructions = "Drives a web browser, to try out pages and to read sites that need JavaScript.";

export const tools = [
  tool("open_page", "Go to an address in the current tab, and return an outline of the page once it has loaded.", {
    url: text("The full address, with its scheme"),
    "until?": oneOf("The event that counts as loaded", "commit", "dom", "load", "idle"),
    ...timeout,
  }),
  tool("go_back", "Return to the page before this one in the tab's history.", timeout),
  tool("outline", "Describe the page as a tree of roles, names and references. Prefer this to a screenshot.", {
    "depth?": number("Leave out whatever is nested more deeply than this"),
    "within?": text("The reference of an element, to describe only that part of the page"),
  }),
  tool("click", "Scroll an element into view, wait until it can take input, and click it.", {
    ...element,
    "button?": oneOf("The mouse button", "left", "middle", "right"),
    "count?": number("2 for a double click"),
    "keys?": listOf("Keys to hold down meanwhile", { type: "string", enum: ["Alt", "Control", "Meta", "Shift"] }),
  }),
  tool("hover", "Move the pointer over an element, to open a menu or show a tooltip.", element),
  tool("type_text", "Replace the text of an input, a text area or an editable element.", {
    ...element,
    text: text("The text to enter"),
    "submit?": flag("Press Enter afterwards"),
    "slowly?": flag("Send one key at a time, for pages that listen to key events"),
  }),
  tool("fill_form", "Fill in several fields of a form in one step, in the order given.", {
    fields: listOf(
      "The fields to fill in",
      object({
        ...element,
        kind: oneOf("The kind of field", "text", "checkbox", "radio", "select", "slider"),
        value: text("The text, the option's label, or true or false for a checkbox"),
      }),
    ),
  }),
  tool("choose_option", "Choose one or more options of a drop-down list by their labels.", {
    ...element,
    labels: listOf("The labels of the options"),
  }),
  tool("press_key", "Press a key or a combination of keys in the element that has the focus.", {
    key: text("A character, a name such as ArrowLeft, or a combination such as Control+A"),
  }),
  tool("drag", "Drag one element and drop it on another.", { from: object(element), to: object(element) }),
  tool("upload_files", "Answer the open file chooser with files from this machine.", {
    paths: listOf("Absolute paths. An empty list cancels the chooser."),
  }),
  tool("answer_dialog", "Accept or dismiss the open alert, confirmation or prompt.", {
    accept: flag("False dismisses the dialog"),
    "text?": text("The answer to a prompt"),
  }),
  tool("wait_for", "Wait until a text appears on the page or disappears from it.", {
    text: text("The text to look for, in any letter case"),
    "gone?": flag("Wait for it to disappear"),
    ...timeout,
  }),
  tool("screenshot", "Take a picture of the page or of one element. It cannot be used to find references.", {
    "ref?": element.ref,
    "format?": oneOf("The image format", "png", "jpeg"),
    "whole_page?": flag("Include what lies outside the window"),
    "path?": text("Save the picture to this file instead of returning it"),
  }),
  tool("run_script", "Run a JavaScript function in the page, and return its result as JSON.", {
    source: text("The function, such as () => document.title. It gets the element if ref is given."),
    "ref?": element.ref,
  }),
  tool("console_messages", "List what the page has logged since it was loaded, oldest first.", {
    "level?": oneOf("Leave out messages that are less severe", "debug", "info", "warning", "error"),
  }),
  tool("network_requests", "List the page's requests with their method, status, size and duration.", {
    "matching?": text("Only addresses that contain this text"),
    "failed_only?": flag("Only requests that failed or had a status of 400 or more"),
    "with_assets?": flag("Include images, fonts and style sheets"),
  }),
  tool("emulate", "Change the window's size, the colour scheme or the speed of the network.", {
    "width?": number("In CSS pixels"),
    "height?": number("In CSS pixels"),
    "scheme?": oneOf("The preferred colour scheme", "light", "dark"),
    "network?": oneOf("The connection to imitate", "offline", "slow", "fast", "unlimited"),
  }),
  tool("tabs", "List the open tabs, or open, choose or close one.", {
    action: oneOf("What to do", "list", "open", "choose", "close"),
    "index?": number("The tab's position, counted from 0. The default is the current tab."),
  }),
  tool("close_browser", "Close every tab, and forget the cookies and storage of this session."),
];
