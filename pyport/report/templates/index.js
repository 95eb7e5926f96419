// Sort and filter the class. One `view` rules both the controls and the rows, and the browser's history keeps it.
const body = document.querySelector("#students tbody"), rows = [...body.rows];
const headers = [...document.querySelectorAll("#students th")];
const controls = ["search", "verdict", "finding"].map(id => document.getElementById(id));
const collator = new Intl.Collator(undefined, {numeric: true});
let view = {search: "", verdict: "", finding: "", column: null, sign: 1}, sorted = "null 1";

// These letters are no base letter with an accent, so Unicode does not take them apart.
const PLAIN = {ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ŧ: "t", ı: "i", ŋ: "n", ə: "e", ς: "σ", ß: "ss", æ: "ae", œ: "oe", þ: "th"};
const fold = text => text.normalize("NFKD").toLowerCase().replace(/[\p{M}'’]/gu, "").replace(/[^ -~]/g, c => PLAIN[c] ?? c);
const texts = new Map(rows.map(row => [row, fold([...row.cells].map(cell => cell.textContent).join(" "))]));

function sort() {
  const order = (a, b) => "key" in a.dataset ? a.dataset.key - b.dataset.key : collator.compare(a.textContent, b.textContent);
  const {column, sign} = view;
  headers.forEach((header, k) => header.ariaSort = k !== column ? null : sign > 0 ? "ascending" : "descending");
  body.replaceChildren();
  for (const row of column === null ? rows : [...rows].sort((a, b) => sign * order(a.cells[column], b.cells[column])))
    body.append(row);
}

function show(change) {
  view = {...view, ...change};
  for (const control of controls) {
    if (control.value !== view[control.id]) control.value = view[control.id];
    if (control.selectedIndex === -1) control.value = view[control.id] = "";  // a new run has left nobody with it
  }
  if (sorted !== (sorted = `${view.column} ${view.sign}`)) sort();
  const words = fold(view.search).split(/[\s,]+/);
  for (const row of rows)
    row.hidden = !words.every(word => texts.get(row).includes(word))
      || !["", row.dataset.verdict].includes(view.verdict)
      || !["", ...row.dataset.findings.split(" ")].includes(view.finding);
  document.getElementById("shown").textContent = `${rows.filter(row => !row.hidden).length} of ${rows.length} shown`;
  history.replaceState(view, "");
}

for (const control of controls) control.oninput = () => show({[control.id]: control.value});
headers.forEach((header, column) => header.onclick = () => show({column, sign: view.column === column ? -view.sign : 1}));
for (const link of document.querySelectorAll("[data-filter]"))
  link.onclick = event => {
    event.preventDefault();
    history.pushState(view, "");
    show({search: "", verdict: "", finding: link.dataset.filter});
    body.parentElement.scrollIntoView();
  };
onpageshow = onpopstate = () => show(history.state);
show(history.state);
