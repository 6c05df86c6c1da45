// Allure's configuration. html.py copies this into a scratch folder, and names the clusters in QUOTASPEC_ENVIRONMENTS.
const names = JSON.parse(process.env.QUOTASPEC_ENVIRONMENTS);
// Allure takes no longer name for an environment. The release is at its end.
const shortened = (name, at) => (name.length > 64 ? `${name.slice(0, 35)}…${name.slice(-20)} #${at + 1}` : name);
const category = (name, verdict, labels = {}) => ({
  name,
  matchers: { labels: { verdict: new RegExp(`^(${verdict})$`), ...labels } },
  groupBy: [],
  groupByMessage: verdict === "skipped",
  groupEnvironments: names.length > 1,
  expand: verdict !== "skipped",
});

export default {
  name: process.env.QUOTASPEC_TITLE,
  output: "report",
  historyPath: "history.jsonl",
  environments: Object.fromEntries(
    (names.length > 1 ? names : []).map((name, at) => [
      `cluster-${at}`,
      { name: shortened(name, at), matcher: ({ labels }) => labels.some((label) => label.name === "cluster" && label.value === name) },
    ]),
  ),
  categories: {
    rules: [
      category("Problem of the run", "problem"),
      category("Finding, new", "failed", { epic: /^audit/, change: /^newly failing$/ }),
      category("Finding", "failed", { epic: /^audit/ }),
      category("Regression, newly failing", "failed", { change: /^newly failing$/ }),
      category("Regression", "failed"),
      category("Broken environment", "broken"),
      category("Could not tell", "inconclusive"),
      category("Known bug", "known-bug"),
      category("Known race, not shown", "not-shown"),
      category("Fixed here", "fixed"),
      category("Missing capability", "skipped"),
    ],
  },
  plugins: { awesome: { options: { singleFile: true, reportLanguage: "en", groupBy: ["epic", "feature"] } } },
};
