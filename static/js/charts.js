// Draws each <canvas data-chart="TYPE" data-source="ID"> with Chart.js. TYPE is a key of CONFIG_BUILDERS, and ID
// names the JSON script that contains the data. The canvas's other data attributes are that builder's options.
import { getThemeColour, queryAll } from "./dom.js";

// Category axes are mirrored on a right-to-left page. Numeric axes keep their direction, as in Arabic papers.
const IS_RTL = document.dir === "rtl";
const [LTR_ISOLATE, RTL_ISOLATE, END_ISOLATE] = ["\u2066", "\u2067", "\u2069"];
const PERCENT_AXIS = { ticks: { precision: 3, format: { style: "percent", maximumFractionDigits: 1 } } };
// The theme colour and the dash pattern of each successive line.
const LINE_STYLES = [
  ["accent", []],
  ["caution", [6, 4]],
  ["muted", [2, 3]],
  ["positive", [10, 3, 2, 3]],
  ["negative", [1, 6]],
  ["text", []],
  ["positive", []],
  ["negative", [8, 3]],
];
// The sign, the theme colour (which is also the option that has the legend text) and the marker of each class.
const SCATTER_CLASSES = [
  [1, "positive", "circle"],
  [-1, "negative", "triangle"],
  [0, "muted", "cross"],
];
// The maximum jitter by feature set. Without jitter, points with integer features would overlap.
const MAX_JITTER = { FS3: 0.015, FS4: 0.5 };
const DEFAULT_MAX_JITTER = 0.6;
// F2 is the only feature that is never positive.
const F2_COLUMN = 1;

const readJsonScript = (id) => JSON.parse(document.getElementById(id).textContent);
const addAlpha = (rgb, alpha) => rgb.replace("rgb", "rgba").replace(")", `, ${alpha})`);
const toPoints = (pairs) => pairs.map(([x, y]) => ({ x, y }));
const toPointSeries = (series) => series.map(([label, pairs]) => [label, toPoints(pairs)]);

/** Mark Arabic `text` as right-to-left. A canvas is left-to-right, and would reorder text that includes Latin words. */
function isolateArabic(text = "") {
  return IS_RTL && /\p{Script=Arabic}/u.test(text) ? `${RTL_ISOLATE}${text}${END_ISOLATE}` : text;
}

function buildAxis(title, options = {}) {
  return { title: { display: true, text: isolateArabic(title) }, ...options };
}

/** Return the configuration of a line chart. `series` is an array of `[label, [{x, y}, ...]]`. */
function buildLineConfig(series, xTitle, yAxis = PERCENT_AXIS) {
  const datasets = series.map(([label, data], index) => {
    const [colourName, borderDash] = LINE_STYLES[index % LINE_STYLES.length];
    const colour = getThemeColour(colourName);
    return {
      label: isolateArabic(label),
      data,
      borderDash,
      borderColor: colour,
      backgroundColor: colour,
      borderWidth: 2,
      pointRadius: data.length > 30 ? 0 : 2,
    };
  });
  const xAxis = buildAxis(xTitle, { type: "linear", bounds: "data", ticks: { precision: 0, includeBounds: false } });
  const options = {
    scales: { x: xAxis, y: yAxis },
    interaction: { mode: "index", intersect: false },
    plugins: { legend: { display: series.length > 1, labels: { boxHeight: 0 } } },
  };
  return { type: "line", data: { datasets }, options };
}

/** Plot `series`, an array of `[label, [[x, y], ...]]`, on axes from 0 to 1 with the diagonal for reference. */
function buildUnitSquareConfig(series, { xTitle, yTitle }) {
  const config = buildLineConfig(toPointSeries(series), xTitle);
  config.data.datasets.push({
    label: "",
    data: toPoints([[0, 0], [1, 1]]),
    borderColor: getThemeColour("border"),
    borderWidth: 1.5,
    pointRadius: 0,
  });
  const range = { type: "linear", min: 0, max: 1 };
  config.options.scales = { x: buildAxis(xTitle, range), y: buildAxis(yTitle, range) };
  config.options.interaction.mode = "nearest";
  config.options.plugins.legend = { labels: { boxHeight: 0, filter: ({ text }) => text } };
  return config;
}

/** Plot the accuracy of each confidence bin against its confidence. */
function buildCalibrationConfig(bins, options) {
  return buildUnitSquareConfig([[options.yTitle, bins.map((bin) => [bin.confidence, bin.accuracy])]], options);
}

/** Plot accuracy against feature count for one `ranking`. The charts of all rankings share one y range. */
function buildSweepConfig(curvesByRanking, { ranking, xTitle }) {
  const { series, max_features: maxFeatureCount } = curvesByRanking[ranking];
  const allSeries = Object.values(curvesByRanking).flatMap((curves) => curves.series);
  const accuracies = allSeries.flatMap(([, pairs]) => pairs.map(([, accuracy]) => accuracy));
  const yAxis = { ...PERCENT_AXIS, suggestedMin: Math.min(...accuracies), suggestedMax: Math.max(...accuracies) };
  const config = buildLineConfig(toPointSeries(series), xTitle, yAxis);
  Object.assign(config.options.scales.x, { min: 0, max: maxFeatureCount });
  config.options.plugins.legend.display = true;
  return config;
}

/** Plot `rows`, an array of `[label, proportion]`, as horizontal bars. */
function buildBarConfig(rows, { name }) {
  const dataset = {
    label: name,
    data: rows.map(([, value]) => value),
    backgroundColor: getThemeColour("accent"),
    maxBarThickness: 16,
  };
  const format = { style: "percent", maximumFractionDigits: 0, minimumFractionDigits: 0 };
  const scales = {
    x: { ticks: { format }, max: 1, reverse: IS_RTL },
    y: { position: IS_RTL ? "right" : "left", ticks: { autoSkip: false }, grid: { display: false } },
  };
  return {
    type: "bar",
    data: { labels: rows.map(([label]) => isolateArabic(label)), datasets: [dataset] },
    options: { indexAxis: "y", scales, plugins: { legend: { display: false } } },
  };
}

/** Plot each key in `options.series` against the key `options.x`. The option named after a key is its legend text. */
function buildMultiLineConfig(rows, options) {
  const keys = options.series.split(" ");
  const series = keys.map((key) => [options[key], rows.map((row) => ({ x: row[options.x], y: row[key] }))]);
  return buildLineConfig(series, options.xTitle);
}

/** Plot `values` against their indices. */
function buildCurveConfig(values, { name, xTitle }) {
  return buildLineConfig([[name, values.map((y, x) => ({ x, y }))]], xTitle);
}

/** Return `features[column]` plus a deterministic offset. The offset is away from zero, so no point crosses an axis. */
function addJitter(features, column, seed, maxJitter) {
  const pseudoRandom = Math.abs((Math.sin(seed) * 43758.5453) % 1);
  const direction = column === F2_COLUMN || features[column] < 0 ? -1 : 1;
  return features[column] + pseudoRandom * maxJitter * direction;
}

/** Plot reviews on two features of the feature set selected in the form, coloured by label or by prediction. */
function buildScatterConfig(plotsByModel, options, canvas) {
  const { model, set: featureSet } = Object.fromEntries(new FormData(canvas.closest("form")));
  const plot = plotsByModel[model];
  const { names: featureNames, sets: columnsByFeatureSet } = readJsonScript("axes");
  const [xColumn, yColumn] = columnsByFeatureSet[featureSet];
  const signs = options.side === "actual" ? plot.truth : plot.predicted[featureSet];
  const maxJitter = MAX_JITTER[featureSet] ?? DEFAULT_MAX_JITTER;
  const points = plot.features.map((features, index) => ({
    x: addJitter(features, xColumn, index + 1, maxJitter),
    y: addJitter(features, yColumn, index + 0.5, maxJitter),
    exact: [features[xColumn], features[yColumn]], // exports.js downloads these instead of x and y.
    features,
    reviewId: plot.reviews[index],
    sign: signs[index],
  }));
  const datasets = SCATTER_CLASSES.map(([sign, name, pointStyle]) => ({
    label: options[name],
    data: points.filter((point) => point.sign === sign),
    backgroundColor: addAlpha(getThemeColour(name), 0.25),
    borderColor: addAlpha(getThemeColour(name), 0.6),
    pointStyle,
    pointRadius: 3.5,
    pointHoverRadius: 7,
  })).filter((dataset) => dataset.data.length);

  function formatTooltip({ raw: { features } }) {
    return [xColumn, yColumn].map((column) =>
      isolateArabic(`${featureNames[column]} = ${LTR_ISOLATE}${features[column]}${END_ISOLATE}`),
    );
  }

  function openReview(_event, [marker]) {
    if (!marker) return;
    const { reviewId } = datasets[marker.datasetIndex].data[marker.index];
    location.assign(options.url.replace("/0/", `/${reviewId}/`));
  }

  return {
    type: "scatter",
    data: { datasets },
    options: {
      scales: { x: buildAxis(featureNames[xColumn]), y: buildAxis(featureNames[yColumn]) },
      plugins: {
        legend: { labels: { usePointStyle: true, boxHeight: 7 } },
        tooltip: { callbacks: { label: formatTooltip } },
      },
      interaction: { mode: "nearest", intersect: true },
      onHover: (_event, [marker]) => (canvas.style.cursor = marker ? "pointer" : ""),
      onClick: openReview,
    },
  };
}

const CONFIG_BUILDERS = {
  bars: buildBarConfig,
  calibration: buildCalibrationConfig,
  curve: buildCurveConfig,
  lines: buildMultiLineConfig,
  scatter: buildScatterConfig,
  sweep: buildSweepConfig,
  "unit-square": buildUnitSquareConfig,
};

function applyChartDefaults() {
  Object.assign(Chart.defaults, {
    color: getThemeColour("muted"),
    borderColor: getThemeColour("border"),
    animation: false,
    maintainAspectRatio: false,
    locale: "en",
    devicePixelRatio: Math.max(2, devicePixelRatio), // Keeps a downloaded image sharp.
  });
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Chart.defaults.plugins.legend.rtl = IS_RTL;
  Chart.defaults.plugins.tooltip.rtl = IS_RTL;
}

/** Draw or redraw the charts under `root`, and destroy those whose canvas a swap has removed. */
function drawCharts(root) {
  applyChartDefaults();
  for (const chart of Object.values(Chart.instances)) {
    if (!chart.canvas.isConnected) chart.destroy();
  }
  for (const canvas of queryAll("canvas[data-chart]", root)) {
    Chart.getChart(canvas)?.destroy();
    const buildConfig = CONFIG_BUILDERS[canvas.dataset.chart];
    new Chart(canvas, buildConfig(readJsonScript(canvas.dataset.source), canvas.dataset, canvas));
  }
}

document.fonts.ready.then(() => drawCharts(document));
document.addEventListener("htmx:after:settle", ({ target }) => drawCharts(target));
document.addEventListener("change", ({ target }) => {
  if (target.closest("form[data-redraw-charts]")) drawCharts(target.form);
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawCharts(document));
