// Behaviour that every page shares. Templates enable most of it with data attributes:
//   data-copy="SELECTOR"        a click copies that input's value to the clipboard
//   data-dialog="SELECTOR"      a click opens that dialog
//   data-score-delta="-1"       a click moves the form's score by that many options
//   data-select-all="SELECTOR"  this checkbox checks or unchecks the matching ones
//   data-autosubmit             a change to a field inside it submits the field's form
//   data-show-for="a b"         the element is visible only while one of these values is selected in its form
import { getClamped, queryAll } from "./dom.js";

function highlightWord(word) {
  for (const element of queryAll(".highlighted")) element.classList.remove("highlighted");
  word.classList.add("highlighted");
}

function copyValue(input) {
  input.select();
  navigator.clipboard?.writeText(input.value);
}

function adjustScore(select, delta) {
  getClamped(select.options, select.selectedIndex + delta).selected = true;
  select.dispatchEvent(new Event("change", { bubbles: true }));
}

document.addEventListener("click", ({ target }) => {
  const word = target.closest("a.term, a.word");
  if (word) highlightWord(word);

  const { copy, dialog, scoreDelta } = target.closest("[data-copy], [data-dialog], [data-score-delta]")?.dataset ?? {};
  if (copy) copyValue(document.querySelector(copy));
  if (dialog) document.querySelector(dialog).showModal();
  if (scoreDelta) adjustScore(target.closest("form").elements.score, Number(scoreDelta));
});

/** Close each open menu that the click or the focus is outside of. */
function closeInactiveMenus({ type, target }) {
  for (const menu of queryAll("details.menu[open]")) {
    // A click on plain text in a menu focuses an ancestor of the menu, such as <main>.
    menu.open = menu.contains(target) || (type === "focusin" && target.contains(menu));
  }
}
document.addEventListener("click", closeInactiveMenus);
document.addEventListener("focusin", closeInactiveMenus);

function updateConditionalElements() {
  for (const element of queryAll("[data-show-for]")) {
    const selectedValues = queryAll(":checked", element.closest("form")).map((input) => input.value);
    element.hidden = !element.dataset.showFor.split(" ").some((value) => selectedValues.includes(value));
  }
}
document.addEventListener("DOMContentLoaded", updateConditionalElements);
document.addEventListener("htmx:after:settle", updateConditionalElements);

/** List the selected files beside `input`, whose native text is hidden because it ignores the page's language. */
function showFileNames(input) {
  const names = [...input.files].map((file) => file.name);
  input.closest(".file")?.querySelector("bdi").replaceChildren(names.join(", "));
}

document.addEventListener("change", ({ target }) => {
  if (target.dataset.selectAll) {
    for (const checkbox of queryAll(target.dataset.selectAll)) checkbox.checked = target.checked;
  }
  if (target.closest("[data-autosubmit]")) target.form.requestSubmit();
  if (target.files) showFileNames(target);
  updateConditionalElements();
});

// On a narrow screen a row of tabs overflows, so scroll the current tab to the centre.
for (const tab of queryAll(":is(.main-nav, .tabs, .sidebar-nav) > [aria-current]")) {
  const row = tab.parentElement;
  const centredLeft = (innerWidth - tab.offsetWidth) / 2;
  if (row.scrollWidth > row.clientWidth) row.scrollLeft += tab.getBoundingClientRect().left - centredLeft;
}

// Uploading and parsing a large file is slow, so the submit button shows a spinner.
document.addEventListener("submit", ({ target, submitter }) => {
  if (submitter && target.enctype === "multipart/form-data") submitter.ariaBusy = "true";
});
// Back navigation can restore the page with its spinner and its selected files.
addEventListener("pageshow", () => {
  for (const button of queryAll("button[aria-busy]")) button.ariaBusy = null;
  queryAll("[type=file]").forEach(showFileNames);
});
