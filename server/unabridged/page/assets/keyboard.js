// Keys: / goes to the search box, and the arrows move among the links of a list that is one stop for Tab.

const STEPS = { ArrowRight: 1, ArrowLeft: -1, ArrowDown: 1, ArrowUp: -1 };

addEventListener("keydown", (key) => {
  if (key.ctrlKey || key.metaKey || key.altKey) return;
  const group = key.target.closest(".arrows");
  if (key.key === "/" && key.target !== byId("words")) {
    key.preventDefault();
    byId("words").focus();
  } else if (group && key.key in STEPS && !(group.matches(".text") && /Up|Down/.test(key.key))) {
    const links = [...group.querySelectorAll("a:not([hidden])")];
    const top = group.getBoundingClientRect().top;
    const at = links.indexOf(key.target);
    const next = at < 0 ? links.find((link) => link.getBoundingClientRect().top >= top) : links[at + STEPS[key.key]];
    if (links.length) key.preventDefault();
    next?.focus();
  }
});

// A browser scrolls to what gets the focus only if that is outside the window, and under the toolbar is inside.
addEventListener("keyup", ({ key, target }) => {
  const isBelowToolbar = key === "Tab" && target.closest(".reader, #listing");
  if (isBelowToolbar && target.getBoundingClientRect().top < document.querySelector(".toolbar").getBoundingClientRect().bottom) {
    target.scrollIntoView({ block: "nearest" });
  }
});
