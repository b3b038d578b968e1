// <button data-export="png|csv|tex"> downloads the chart, word cloud or table of the enclosing section or article.
import { getThemeColour } from "./dom.js";

const IMAGE_SCALE = 2;
const IMAGE_MARGIN = 16;
const BIDI_ISOLATES = /[\u2066-\u2069]/g;

/** Remove bidi isolates, collapse whitespace, and replace minus signs with hyphens, which spreadsheets can parse. */
function normaliseText(text) {
  return text.replace(BIDI_ISOLATES, "").replace(/\s+/g, " ").trim().replaceAll("−", "-");
}

/** Return the text of a table cell, without thousands separators if the cell is numeric. */
function getCellText(cell) {
  const text = normaliseText(cell.textContent);
  return cell.matches(".number, .matrix td") ? text.replace(/(\d),(?=\d{3})/g, "$1") : text;
}

function extractCloudRows(cloud) {
  const rows = [...cloud.children].map((word) => [word.textContent, word.title]);
  rows.sort(([, firstCount], [, secondCount]) => secondCount - firstCount);
  return [[cloud.dataset.wordHeader, cloud.dataset.countHeader], ...rows];
}

function extractChartRows(canvas) {
  const { data, options } = Chart.getChart(canvas);
  const isBarChart = data.labels.length > 0;
  if (isBarChart) {
    const [dataset] = data.datasets;
    return [["", dataset.label], ...data.labels.map((label, index) => [label, dataset.data[index]])];
  }
  const rows = data.datasets
    .filter((dataset) => dataset.label) // The reference diagonal has no label.
    .flatMap(({ label, data: points }) => points.map((point) => [label, ...(point.exact ?? [point.x, point.y])]));
  return [["", options.scales.x.title.text || "x", options.scales.y.title.text || "y"], ...rows];
}

/** Return the data of a table, a word cloud or a chart's canvas, as rows of cells. */
function extractRows(element) {
  if (element.matches("table")) return [...element.rows].map((row) => [...row.cells].map(getCellText));
  return element.matches(".cloud") ? extractCloudRows(element) : extractChartRows(element);
}

/** Draw the words of `element` with the browser's layout and font, so that Arabic letters stay joined. */
function drawText(context, element, bounds) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  context.textAlign = "left";
  context.textBaseline = "middle";
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const style = getComputedStyle(node.parentElement);
    context.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    context.fillStyle = style.color;
    for (const { 0: word, index } of node.data.matchAll(/\S+/g)) {
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      const { left, top, height } = range.getBoundingClientRect();
      context.fillText(word, left - bounds.left, top - bounds.top + height / 2);
    }
  }
}

function drawRowBorders(context, table, bounds) {
  context.fillStyle = getThemeColour("border");
  for (const row of table.rows) context.fillRect(0, row.getBoundingClientRect().bottom - bounds.top, bounds.width, 1);
}

function downloadImage(element, name) {
  const bounds = element.getBoundingClientRect();
  const canvas = document.createElement("canvas");
  canvas.width = (bounds.width + 2 * IMAGE_MARGIN) * IMAGE_SCALE;
  canvas.height = (bounds.height + 2 * IMAGE_MARGIN) * IMAGE_SCALE;
  const context = canvas.getContext("2d");
  context.fillStyle = getThemeColour("surface");
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.setTransform(IMAGE_SCALE, 0, 0, IMAGE_SCALE, IMAGE_MARGIN * IMAGE_SCALE, IMAGE_MARGIN * IMAGE_SCALE);
  if (element.matches("canvas")) context.drawImage(element, 0, 0, bounds.width, bounds.height);
  else drawText(context, element, bounds);
  if (element.matches("table")) drawRowBorders(context, element, bounds);
  Object.assign(document.createElement("a"), { href: canvas.toDataURL(), download: `${name}.png` }).click();
}

/** Post the data of `element` to the server, which responds with a file in `format`. */
function downloadTable(element, name, format) {
  const form = document.querySelector("#export");
  const rows = extractRows(element).map((row) => row.map((cell) => normaliseText(String(cell))));
  form.elements.name.value = name;
  form.elements.format.value = format;
  form.elements.cells.value = JSON.stringify(rows);
  form.submit();
}

document.addEventListener("click", ({ target }) => {
  const format = target.dataset.export;
  if (!format) return;
  const section = target.closest("section, article");
  const element = section.querySelector("canvas, table, .cloud");
  const name = normaliseText(section.querySelector("h2, h3").textContent);
  if (format === "png") downloadImage(element, name);
  else downloadTable(element, name, format);
});
