// The browser's half of FigureView: see figure_view.py.

const DIRECTIONS = {
  ArrowLeft: { dx: -1, dy: 0 },
  ArrowRight: { dx: 1, dy: 0 },
  ArrowUp: { dx: 0, dy: -1 },
  ArrowDown: { dx: 0, dy: 1 },
};
const SHIFT_STEP_COUNT = 5;
// A reconnection can lose an acknowledgement. After this time, the next event is sent without it.
const ACKNOWLEDGEMENT_TIMEOUT_MS = 10_000;
const INSTRUCTIONS = "Click the picture to choose, or use the arrow keys (faster with Shift).";

function render({ model, el }) {
  const frame = document.createElement("div");
  const image = document.createElement("img");
  const hint = document.createElement("div");
  const announcement = document.createElement("div");
  frame.className = "figure-view";
  frame.dataset.lmSuppressShortcuts = "true"; // Or JupyterLab's arrow keys would change cell.
  image.draggable = false;
  hint.className = "figure-view-hint";
  hint.textContent = INSTRUCTIONS;
  announcement.className = "figure-view-announcement";
  announcement.ariaLive = "polite";
  frame.append(image);
  el.append(hint, frame, announcement);

  let pendingEvents = [];
  let sentTime = -Infinity;

  function sendPendingEvents() {
    if (pendingEvents.length && performance.now() - sentTime > ACKNOWLEDGEMENT_TIMEOUT_MS) {
      model.send({ events: pendingEvents });
      pendingEvents = [];
      sentTime = performance.now();
    }
  }

  function showImage() {
    const contents = model.get("value");
    URL.revokeObjectURL(image.src);
    frame.hidden = !contents?.byteLength;
    if (frame.hidden) {
      image.removeAttribute("src");
    } else {
      image.src = URL.createObjectURL(new Blob([contents], { type: "image/png" }));
    }
  }

  function updateAccessibility() {
    const isSelectable = model.get("bounds").length > 0;
    image.alt = model.get("alt_text");
    hint.hidden = !isSelectable;
    frame.role = isSelectable ? "application" : null;
    frame.ariaLabel = isSelectable ? `${image.alt} ${INSTRUCTIONS}` : null;
    if (isSelectable) {
      frame.tabIndex = 0;
    } else {
      frame.removeAttribute("tabindex");
    }
    announcement.textContent = document.activeElement === frame ? image.alt : "";
  }

  // Return the pointer's position in the image's own pixels, or null outside a clickable panel.
  function locatePointer(event) {
    const box = image.getBoundingClientRect();
    const x = ((event.clientX - box.left) / box.width) * image.naturalWidth;
    const y = ((event.clientY - box.top) / box.height) * image.naturalHeight;
    const isInside = ([left, top, right, bottom]) =>
      left <= x && x <= right && top <= y && y <= bottom;
    return model.get("bounds").some(isInside) ? { x, y } : null;
  }

  image.addEventListener("pointermove", (event) => {
    image.style.cursor = locatePointer(event) ? "crosshair" : "";
  });
  image.addEventListener("click", (event) => {
    const position = locatePointer(event);
    if (position) {
      frame.focus({ preventScroll: true });
      pendingEvents.push(position);
      sendPendingEvents();
    }
  });
  frame.addEventListener("keydown", (event) => {
    const direction = DIRECTIONS[event.key];
    if (direction && !event.altKey && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      event.stopPropagation();
      pendingEvents.push(...Array(event.shiftKey ? SHIFT_STEP_COUNT : 1).fill(direction));
      sendPendingEvents();
    }
  });
  model.on("msg:custom", () => {
    sentTime = -Infinity;
    sendPendingEvents();
  });
  model.on("change:value", showImage);
  model.on("change:alt_text", updateAccessibility);
  model.on("change:bounds", updateAccessibility);
  showImage();
  updateAccessibility();
  return () => URL.revokeObjectURL(image.src);
}

export default { render };
