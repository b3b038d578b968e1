// Starts htmx, reports its failed requests, and cancels obsolete ones.
const errorNotice = document.querySelector("#request-error");
let isRedirecting = false;

// A deferred htmx initialises on a timer, which can fire after the user's first input. Initialising twice is harmless.
document.addEventListener("DOMContentLoaded", () => htmx.initialize());

/** Show the message that the notice has in `data-<errorType>`, or hide the notice if `errorType` is null. */
function setRequestError(errorType) {
  errorNotice.textContent = errorType ? errorNotice.dataset[errorType] : "";
  errorNotice.hidden = !errorType;
}

function getErrorType(status) {
  if (status === 503) return "offline";
  if (status === 507) return "diskFull";
  return status < 500 ? "clientError" : "serverError";
}

// htmx fires this event for network errors, which leave no response text, and for its own exceptions.
document.addEventListener("htmx:error", ({ detail: { ctx } }) => {
  setRequestError(ctx && ctx.text === undefined ? "offline" : "serverError");
});

document.addEventListener("htmx:after:request", (event) => {
  const { status, headers } = event.detail.ctx.response;
  if (headers.has("HX-Redirect")) isRedirecting = true;
  if (status < 400) return setRequestError(null);
  event.preventDefault(); // Otherwise htmx swaps the error page in and updates the URL.
  setRequestError(getErrorType(status));
});

document.addEventListener("htmx:before:request", (event) => {
  const { sourceElement, sourceEvent } = event.detail.ctx;
  // htmx queues a second click behind the first, and sends it even if the first response removed the button.
  if (!sourceElement.isConnected) event.preventDefault();
  // While a redirect's target loads, each further poll would be redirected too, which can restart the navigation.
  if (isRedirecting && sourceEvent.type === "every") event.preventDefault();
});

// Back navigation can restore the page after a redirect.
addEventListener("pageshow", () => (isRedirecting = false));
