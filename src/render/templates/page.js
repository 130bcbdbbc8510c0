// @ts-check
"use strict";
{
  /** @param {string} id */
  const control = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
  const form = control("filters");
  const claims = Array.from(document.querySelectorAll("article"), (element) => ({
    element,
    text: (element.textContent ?? "").toLowerCase(),
  }));
  const groups = Array.from(document.querySelectorAll("section")).filter((group) => group.matches(".group"));

  const filter = () => {
    const words = control("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const [state, status] = [control("state").value, control("status").value];
    const findingsOnly = control("findings").checked;
    for (const { element, text } of claims) {
      element.hidden = !(
        words.every((word) => text.includes(word)) &&
        (!state || element.dataset.state === state) &&
        (!status || element.dataset.status === status) &&
        (!findingsOnly || element.dataset.finding === "true")
      );
    }
    const filtering = Boolean(words.length || state || status || findingsOnly);
    for (const group of groups) {
      group.hidden = filtering && !group.querySelector("article:not([hidden])");
    }
    control("shown").value = `${claims.filter(({ element }) => !element.hidden).length} of ${claims.length} shown`;
  };

  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
  filter();
}
