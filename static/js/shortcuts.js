// Keyboard shortcuts. data-key="KeyE" makes the E key click an element, or focus it if it is a text field.
// data-item marks a list item that J and K move between. data-item="first" gets the keys while no item has the focus.
import { getClamped, queryAll } from "./dom.js";

const DISABLED_STORAGE_KEY = "arsa-no-shortcuts";
const ITEM_OFFSETS = { KeyJ: 1, KeyK: -1 };

const acceptsTyping = (element) => element.matches("textarea, select, input:not([type=checkbox], [type=radio])");

/**
 * Return the data-key name of a keyboard event, such as "KeyE" or "ShiftSlash".
 *
 * Latin letters, "?" and "/" are identified by character. Other keys are identified by physical position, so that
 * shortcuts also work on an Arabic layout.
 */
function getKeyName({ key, code, shiftKey }) {
  if (key === "?") return "ShiftSlash";
  if (key === "/") return "Slash";
  return (shiftKey ? "Shift" : "") + (/^[a-z]$/i.test(key) ? `Key${key.toUpperCase()}` : code);
}

/** Focus the item `offset` positions after the focused one. Return false if the page has no items. */
function moveItemFocus(offset) {
  const items = queryAll("[data-item]");
  if (!items.length) return false;
  const item = getClamped(items, items.indexOf(document.activeElement.closest("[data-item]")) + offset);
  item.focus({ preventScroll: true });
  item.scrollIntoView({ block: "nearest" });
  return true;
}

/** Return the element bound to `keyName` in the current item, or else one that is outside all items. */
function findShortcutTarget(keyName, focusedElement) {
  const selector = `[data-key~="${keyName}"]`;
  const item = focusedElement.closest("[data-item]") ?? document.querySelector("[data-item=first]");
  return item?.querySelector(selector) ?? queryAll(selector).find((element) => !element.closest("[data-item]"));
}

/** Move the focus out of a menu, the term editor or a field, so that the other shortcuts work again. */
function handleEscape(focusedElement) {
  const menu = focusedElement.closest("details.menu[open]");
  if (menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else if (focusedElement.closest("#editor")) {
    document.dispatchEvent(new Event("editor-exit"));
  } else if (acceptsTyping(focusedElement)) {
    focusedElement.parentElement.closest("[data-item], main")?.focus({ preventScroll: true });
  }
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !event.code) return;
  if (document.querySelector("dialog[open]")) return;
  const keyName = getKeyName(event);
  if (keyName !== "Escape" && (acceptsTyping(event.target) || localStorage.getItem(DISABLED_STORAGE_KEY))) return;
  if (ITEM_OFFSETS[keyName] && moveItemFocus(ITEM_OFFSETS[keyName])) return event.preventDefault();

  const target = findShortcutTarget(keyName, event.target);
  if (!target && keyName === "Escape") handleEscape(event.target);
  if (!target || (event.repeat && target.matches("button"))) return;
  event.preventDefault();
  if (acceptsTyping(target)) target.focus();
  else target.click();
});

const enabledCheckbox = document.querySelector("#use-shortcuts");
enabledCheckbox.checked = !localStorage.getItem(DISABLED_STORAGE_KEY);
enabledCheckbox.onchange = () => {
  if (enabledCheckbox.checked) localStorage.removeItem(DISABLED_STORAGE_KEY);
  else localStorage.setItem(DISABLED_STORAGE_KEY, "1");
};
