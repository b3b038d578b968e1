// DOM functions that the other modules share.

/** Return the elements under `root` that match `selector`, as an array. */
export function queryAll(selector, root = document) {
  return [...root.querySelectorAll(selector)];
}

/** Return `array[index]`, or the first or last element if `index` is out of range. */
export function getClamped(array, index) {
  return array[Math.max(0, Math.min(array.length - 1, index))];
}

/** Return the CSS variable `--<name>` as an `rgb()` string. A canvas cannot resolve `light-dark()` itself. */
export function getThemeColour(name) {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.color = `var(--${name})`;
  const colour = getComputedStyle(probe).color;
  probe.remove();
  return colour;
}
