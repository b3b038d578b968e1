// Restores the keyboard focus after an htmx swap or a page reload removes the focused element.
import { getClamped, queryAll } from "./dom.js";

const STORAGE_KEY = `arsa-focus:${location.pathname}`;
const main = document.querySelector("main");

const listItems = () => queryAll("[data-item]");

function listTabStops() {
  const candidates = queryAll("a[href], button, input, select, textarea, summary, [tabindex='0']");
  return candidates.filter((element) => element.checkVisibility() && !element.disabled);
}

// Where the focus belongs after the current swap: `index` in the array that `listElements` returns.
let savedPosition = null;
// The link or button that last opened the term editor.
let editorOpener = null;

document.addEventListener("htmx:before:swap", ({ detail: { ctx } }) => {
  const { sourceElement, target, swap } = ctx;
  if (swap === "none") return;
  const isEditorSwap = target.id === "editor";
  if (isEditorSwap && !target.contains(sourceElement)) editorOpener = sourceElement;

  const item = sourceElement.closest("[data-item]");
  if (item && !isEditorSwap) {
    savedPosition = { listElements: listItems, index: listItems().indexOf(item) };
  } else if (target.contains(document.activeElement)) {
    savedPosition = { listElements: listTabStops, index: listTabStops().indexOf(document.activeElement) };
  } else {
    savedPosition = null;
  }
});

/** Scroll to the term editor, and focus its selected score, its first score or else the editor itself. */
function focusEditor(editor) {
  editor.tabIndex = -1;
  editor.scrollIntoView({ block: "nearest" });
  const element = editor.querySelector(".scale :checked") ?? editor.querySelector(".scale input") ?? editor;
  element.focus({ preventScroll: true });
}

document.addEventListener("htmx:after:settle", ({ target }) => {
  if (target.id === "editor") {
    focusEditor(target);
  } else if (savedPosition && document.activeElement === document.body) {
    const element = savedPosition.index >= 0 && getClamped(savedPosition.listElements(), savedPosition.index);
    (element || main).focus({ preventScroll: true });
  }
  savedPosition = null;
});

// Saving an edit re-renders the text that contained the opener. Its replacement has the same hx-get URL.
document.addEventListener("editor-exit", () => {
  const openerUrl = editorOpener?.getAttribute("hx-get");
  const replacement = queryAll("[hx-get]").find((element) => element.getAttribute("hx-get") === openerUrl);
  (editorOpener?.isConnected ? editorOpener : (replacement ?? main)).focus();
});

// A data-autosubmit field reloads the page. If the keyboard changed it, focus it again after the reload.
let isUsingKeyboard = false;
let shouldRefocusField = false;

function buildFieldSelector({ id, name, type, value }) {
  if (id) return `#${CSS.escape(id)}`;
  const valueSelector = type === "checkbox" ? `[value="${CSS.escape(value)}"]` : "";
  return `[name="${CSS.escape(name)}"]${valueSelector}:not([type=hidden])`;
}

document.addEventListener("keydown", () => (isUsingKeyboard = true));
document.addEventListener("pointerdown", () => (isUsingKeyboard = false));
document.addEventListener("change", ({ target }) => {
  shouldRefocusField = isUsingKeyboard && Boolean(target.closest("[data-autosubmit]"));
});
addEventListener("pagehide", () => {
  const field = document.activeElement;
  if (shouldRefocusField && field.name) sessionStorage.setItem(STORAGE_KEY, buildFieldSelector(field));
});
addEventListener("pageshow", () => {
  const selector = sessionStorage.getItem(STORAGE_KEY);
  if (selector) document.querySelector(selector)?.focus();
  sessionStorage.removeItem(STORAGE_KEY);
});
