// The labelling page. Each step (label, skip, undo or flag) stays in localStorage until the server acknowledges it.
// A step names the assignment that it applies to, so resending it is idempotent.
import { queryAll } from "./dom.js";

// A key press sooner than this after a review appears is treated as a double press, and ignored.
const MIN_READING_TIME_MS = 200;
const OFFLINE_NOTICE_DELAY_MS = 2_000;
const REQUEST_TIMEOUT_MS = 35_000;
const RETRY_DELAY_MS = 1_500;
const POLL_INTERVAL_MS = 15_000;

const query = (selector) => document.querySelector(selector);
const container = query("#labelling");
const { stepUrl, userId } = container.dataset;
const labelButtons = queryAll("[data-label]", container);
const pendingStepKey = `arsa-step:${userId}:${stepUrl}`;

// The IDs of the assignments labelled or skipped since the page loaded, oldest first.
const undoStack = [];
// The last response to a step: `done` (a label count), `notice`, and either `assignment`, `text` and `hint`,
// or `waiting`, a message that says why there is no review to label.
let currentTask = {};
let displayedAt = 0;
let isSending = false;
let selectedText = "";

/** Post `values` to `url`. Return the response, or null after a network error or a timeout. */
function postForm(url, values) {
  const csrfToken = document.cookie.match(/arsa_csrf=(\w+)/)?.[1];
  return fetch(url, {
    method: "POST",
    headers: { "X-CSRFToken": csrfToken, Accept: "application/json" },
    body: new URLSearchParams(values),
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  }).catch(() => null);
}

const parseJson = (response) => response.json().catch(() => null);

/** Show the notice whose ID is `errorId` and hide the others. Hide all of them if `errorId` is null. */
function setSendError(errorId) {
  for (const notice of queryAll(":scope > .notice.error", container)) notice.hidden = notice.id !== errorId;
  container.classList.toggle("has-send-error", Boolean(errorId));
}

/** Return the ID of the notice for an HTTP `status`, which is 0 if there was no response. */
function getErrorId(status) {
  if (status === 401 || status === 403) return "session-expired";
  if (status === 507) return "disk-full";
  return status >= 400 && status < 500 ? "client-error" : "offline";
}

/** Send `step` until the server acknowledges it, then show the next task. An empty `step` only requests a task. */
async function sendStep(step) {
  isSending = true;
  if (step.action) localStorage.setItem(pendingStepKey, JSON.stringify(step));
  const offlineTimer = setTimeout(setSendError, OFFLINE_NOTICE_DELAY_MS, "offline");
  const response = await postForm(stepUrl, step);
  const task = response?.ok ? await parseJson(response) : null;
  clearTimeout(offlineTimer);
  if (!task) return handleFailedStep(step, response);

  if (step.action) localStorage.removeItem(pendingStepKey);
  if (step.action === "label" || step.action === "skip") undoStack.push(step.assignment);
  setSendError(null);
  renderTask(task);
  isSending = false;
}

/** Report why `step` failed, and retry it unless the user has left the campaign or the step's target is gone. */
async function handleFailedStep(step, response) {
  const status = response?.status ?? 0;
  // A 403 has a JSON body if the user is not an annotator of the campaign, and an HTML body if the CSRF check failed.
  const rejection = status === 403 && (await parseJson(response));
  if (rejection) return renderTask({ notice: "", done: currentTask.done ?? 0, ...rejection });
  setSendError(getErrorId(status));
  if (status === 404) localStorage.removeItem(pendingStepKey);
  else setTimeout(sendStep, RETRY_DELAY_MS, step);
}

function renderTask(task) {
  if (task.assignment !== currentTask.assignment) {
    displayedAt = performance.now();
    selectedText = "";
    scrollTo(0, 0);
  }
  currentTask = task;
  query("#text").textContent = task.text ?? "";
  query("#empty-message").textContent = task.waiting ?? "";
  query("#empty-message").parentElement.hidden = !task.waiting;
  query("#notice").textContent = task.notice;
  query("#label-count").textContent = task.done.toLocaleString("en");
  for (const button of [...labelButtons, ...queryAll("#skip, #flag, #propose")]) button.disabled = !task.assignment;
  for (const button of labelButtons) button.classList.toggle("hinted", Number(button.dataset.label) === task.hint);
  query("#undo").disabled = !undoStack.length;
  if (task.waiting) {
    setTimeout(() => {
      if (currentTask === task && !isSending) sendStep({});
    }, POLL_INTERVAL_MS);
  }
}

/** Apply `action` to the displayed review, unless a step is in flight or the review has only just appeared. */
function submitAction(action, values = {}) {
  const milliseconds = Math.round(performance.now() - displayedAt);
  if (isSending || milliseconds < MIN_READING_TIME_MS) return;
  sendStep({ action, assignment: currentTask.assignment, milliseconds, ...values });
}

/** Open `dialog` with the displayed review. Call `onSubmit` with its form's values unless the user cancels. */
function openDialog(dialog, onSubmit) {
  dialog.returnValue = "";
  dialog.querySelector(".review").textContent = currentTask.text;
  dialog.onclose = () => {
    if (dialog.returnValue === "send") onSubmit(Object.fromEntries(new FormData(dialog.querySelector("form"))));
  };
  dialog.showModal();
}

for (const button of labelButtons) button.onclick = () => submitAction("label", { label: button.dataset.label });

query("#skip").onclick = () => submitAction("skip");

query("#undo").onclick = () => {
  if (!isSending) sendStep({ action: "undo", assignment: undoStack.pop() });
};

query("#flag").onclick = () => {
  query("#flag-dialog form").reset();
  openDialog(query("#flag-dialog"), (values) => submitAction("flag", values));
};

// Tapping the Propose button clears the selection before its click handler runs, so record each selection.
document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  if (query("#text").contains(selection.anchorNode)) selectedText = selection.toString().trim() || selectedText;
});

query("#propose").onclick = () => {
  const dialog = query("#propose-dialog");
  const form = dialog.querySelector("form");
  form.reset();
  form.elements.word.value = selectedText;
  form.elements.score[0].required = true;
  openDialog(dialog, async (values) => {
    const response = await postForm(dialog.dataset.url, { ...values, assignment: currentTask.assignment });
    const errorMessage = query("#request-error").dataset.serverError;
    query("#notice").textContent = response?.ok ? (await response.json()).notice : errorMessage;
  });
};

sendStep(JSON.parse(localStorage.getItem(pendingStepKey)) ?? {});
