// A row of buttons, of which one is selected. See selector.py.

function createButton(model, option, index) {
  const button = document.createElement("button");
  if (option.image) {
    button.title = option.label;
    button.append(Object.assign(new Image(), { src: option.image, alt: option.label }));
  } else {
    button.textContent = option.label;
  }
  button.addEventListener("click", () => selectIndex(model, index));
  return button;
}

function selectIndex(model, index) {
  model.set("index", index);
  model.save_changes();
}

// Keep the selection in the URL's fragment, so that it survives a reload.
function bindFragment(model) {
  const fragments = model.get("options").map((option) => `#${option.fragment}`);
  const readFragment = () => selectIndex(model, Math.max(fragments.indexOf(location.hash), 0));
  model.on("change:index", () => history.replaceState(null, "", fragments[model.get("index")]));
  addEventListener("hashchange", readFragment);
  readFragment();
}

function render({ model, el }) {
  function markSelection() {
    [...el.children].forEach((button, index) => {
      button.ariaPressed = String(index === model.get("index"));
    });
  }
  function createButtons() {
    el.replaceChildren(...model.get("options").map((option, index) => createButton(model, option, index)));
    markSelection();
  }
  model.on("change:index", markSelection);
  model.on("change:options", () => {
    createButtons();
    el.scrollLeft = el.scrollWidth; // A new option is the last.
  });
  createButtons();
  if (model.get("options")[0].fragment) {
    bindFragment(model);
  }
  model.send("rendered");
}

export default { render };
