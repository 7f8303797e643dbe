// Autocomplete for every `.concept-input`, after the ARIA combobox pattern.

const TYPING_PAUSE_MS = 120;
const SHORTEST_TEXT = 2;
// Some fields take several headings, with semicolons between. The last is the one being typed.
const LAST_PART = /[^;]*$/;
let pending;

const listOf = (input) => document.getElementById(input.getAttribute("aria-controls"));
const isCombobox = (element) => element.matches?.(".concept-input input");

function show(input, concepts) {
  const list = listOf(input);
  list.replaceChildren(
    ...concepts.map(({ id, name, types }) => {
      const option = Object.assign(document.createElement("li"), { id: `${list.id}-${id}`, role: "option" });
      option.dataset.name = name;
      option.append(name, Object.assign(document.createElement("small"), { textContent: types[0] ?? "" }));
      return option;
    }),
  );
  list.hidden = !concepts.length;
  input.ariaExpanded = String(!list.hidden);
  input.removeAttribute("aria-activedescendant");
}

function close(input) {
  pending?.abort();
  show(input, []);
}

function choose(option) {
  const input = option.closest(".concept-input").querySelector("input");
  input.value = input.value.replace(LAST_PART, (part) => part.match(/^\s*/)[0] + option.dataset.name);
  close(input);
}

function move(input, step) {
  const options = [...listOf(input).children];
  const current = options.findIndex((option) => option.ariaSelected === "true");
  const next = options.at(current < 0 && step < 0 ? -1 : (current + step) % options.length);
  for (const option of options) option.ariaSelected = String(option === next);
  input.setAttribute("aria-activedescendant", next.id);
}

document.addEventListener("input", async ({ target: input }) => {
  if (!isCombobox(input)) return;
  const typed = input.value.match(LAST_PART)[0].trim();
  if (typed.length < SHORTEST_TEXT) return close(input);
  pending?.abort();
  const { signal } = (pending = new AbortController());
  await new Promise((resume) => setTimeout(resume, TYPING_PAUSE_MS));
  const url = `${input.parentElement.dataset.suggestions}?${new URLSearchParams({ q: typed })}`;
  // Without suggestions the field still takes a typed name, so a failed request is passed over.
  const reply = await fetch(url, { signal }).then((response) => response.json()).catch(() => null);
  if (!signal.aborted) show(input, reply?.results ?? []);
});

document.addEventListener("keydown", (event) => {
  const input = event.target;
  if (!isCombobox(input) || listOf(input).hidden) return;
  const selected = listOf(input).querySelector('[aria-selected="true"]');
  if (event.key === "ArrowDown" || event.key === "ArrowUp") move(input, event.key === "ArrowDown" ? 1 : -1);
  else if (event.key === "Enter" && selected) choose(selected);
  else if (event.key === "Escape") close(input);
  else return;
  event.preventDefault();
});

// On mousedown, since the click would come after the input has lost focus and closed its list.
document.addEventListener("mousedown", (event) => {
  const option = event.target.closest('.concept-input [role="option"]');
  if (!option) return;
  event.preventDefault();
  choose(option);
});

document.addEventListener("focusout", ({ target }) => {
  if (isCombobox(target)) close(target);
});
