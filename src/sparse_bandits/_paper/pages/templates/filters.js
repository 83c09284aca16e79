// The page reads without this script, which folds it on a phone and keeps the reader's place.
const form = document.querySelector(".filters");
const cards = [...document.querySelectorAll(".claim")];
const isShown = card => card.getClientRects().length > 0;
const topOf = element => element.getBoundingClientRect().top;

function followLink() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target?.matches(".claim")) return;
  if (!isShown(target)) form.reset();
  target.querySelector("details").open = true;
  target.scrollIntoView();
}

// A filter has acted by the time that it reports a change, so the place is noted beforehand.
let place;
function notePlace() {
  const edge = form.getBoundingClientRect().bottom;
  const first = cards.findIndex(card => isShown(card) && card.getBoundingClientRect().bottom > edge);
  const inList = topOf(document.querySelector(".parts")) < edge && first >= 0;
  place = inList && {first, edge, top: topOf(cards[first])};
}

function returnToPlace() {
  if (!place) return;
  const next = cards.slice(place.first).find(isShown) ?? cards.findLast(isShown) ?? form;
  scrollBy(0, topOf(next) - (next === cards[place.first] ? place.top : place.edge));
  place = null;
}

if (matchMedia("(max-width: 36rem)").matches) {
  cards.forEach(card => card.querySelector("details").open = false);
}
for (const [key, choice] of new URLSearchParams(location.search)) {
  document.getElementById(`${key}-${choice}`)?.click();
}
for (const event of ["pointerdown", "keydown"]) form.addEventListener(event, notePlace);
for (const event of ["change", "reset"]) form.addEventListener(event, () => setTimeout(returnToPlace));
// A link to the claim that is already in the address changes no hash.
addEventListener("click", event => event.target.closest("a[href^='#']") && setTimeout(followLink));
addEventListener("hashchange", followLink);
followLink();
