const [grid, find, show, shown] = ["grid", "find", "show", "shown"].map((id) => document.getElementById(id));
const rows = [...grid.tBodies[0].rows];
const headers = [...grid.tHead.rows[0].cells];
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function filter() {
  const words = plain(find.value).split(/\s+/);
  for (const row of rows) {
    const text = plain(row.dataset.find);
    const isChosen = !show.value || row.dataset.tags.split(" ").includes(show.value);
    row.hidden = !(isChosen && words.every((word) => text.includes(word)));
  }
  shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown`;
}

function sortBy(header) {
  const direction = header.ariaSort === "ascending" ? -1 : 1;
  for (const other of headers) other.ariaSort = null;
  header.ariaSort = direction > 0 ? "ascending" : "descending";
  const compare = (a, b) =>
    "rank" in a.dataset ? a.dataset.rank - b.dataset.rank : collator.compare(a.textContent, b.textContent);
  const cells = rows.map((row) => row.cells[header.cellIndex]).sort((a, b) => direction * compare(a, b));
  grid.tBodies[0].replaceChildren();
  grid.tBodies[0].append(...cells.map((cell) => cell.parentNode));
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target?.localName !== "details") return;
  target.open = true;
  target.querySelector("summary").focus();
}

document.addEventListener("click", ({ target }) => {
  const test = target.closest("[data-show]");
  const link = target.closest("a[href^='#review-']");
  if (target.matches("#grid thead button")) sortBy(target.parentNode);
  if (link) setTimeout(reveal, 0, link.hash); // once the browser has followed it
  if (test) {
    [show.value, find.value] = [test.dataset.show, ""];
    filter();
    document.getElementById("students").scrollIntoView();
    show.focus();
  }
});
find.addEventListener("input", filter);
show.addEventListener("change", filter);
filter();
reveal(location.hash);
