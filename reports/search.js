// A bug's number or name matches that bug alone. Any other text matches wherever it stands.
const box = document.getElementById("search");
box.hidden = false;
box.addEventListener("input", () => {
  const query = box.value.trim().toLowerCase().replace(/^(@?bug:|#)/, "");
  const isBug = /^([a-z]\w*-)?\d+$/.test(query);
  const fits = (each) =>
    isBug
      ? each.dataset.bugs.toLowerCase().split(" ").some((bug) => bug === query || bug.endsWith(`-${query}`))
      : each.textContent.toLowerCase().includes(query);
  const all = [...document.querySelectorAll("[data-bugs]")];
  for (const each of all) each.hidden = !fits(each);
  for (const plain of document.querySelectorAll(".plain")) plain.open = Boolean(query);
  document.getElementById("nothing").hidden = all.some((each) => !each.hidden);
});
