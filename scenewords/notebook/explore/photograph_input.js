// The browser's half of PhotographInput: see photograph_input.py.

function render({ model, el }) {
  el.innerHTML = `
    <div class="photograph-input" data-lm-suppress-shortcuts="true">
      <input type="file" hidden>
      <button type="button" class="jupyter-button">Choose a photograph</button>
      <span role="status"></span>
      <div role="alert"></div>
    </div>`;
  const zone = el.firstElementChild;
  const [input, button, status, alert] = zone.children;
  input.accept = model.get("accept");

  let file;
  let header;

  function startUpload(files) {
    [file] = files;
    header = { id: Math.random(), name: file?.name, size: file?.size };
    model.send({ ...header, type: "start", file_count: files.length });
  }

  async function sendChunk({ id, start, end }) {
    if (id !== header?.id) {
      return; // The request is for a cancelled upload, or for another view's.
    }
    const chunkHeader = header;
    try {
      const chunk = await file.slice(start, end).arrayBuffer();
      model.send({ ...chunkHeader, type: "chunk" }, undefined, [chunk]);
    } catch {
      model.send({ ...chunkHeader, type: "error", cause: "it is a directory, or has changed" });
    }
  }

  function showMessages() {
    const prompt = `or drop one here (up to ${model.get("max_bytes") / 1e6} MB)`;
    status.textContent = model.get("status") || prompt;
    alert.textContent = model.get("error");
  }

  button.addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    if (input.files.length) {
      startUpload(input.files);
    }
    input.value = ""; // So that the same file can be chosen again.
  });
  for (const type of ["dragenter", "dragover", "dragleave", "drop"]) {
    zone.addEventListener(type, (event) => {
      event.preventDefault();
      event.stopPropagation();
      zone.classList.toggle("is-drop-target", type === "dragenter" || type === "dragover");
    });
  }
  zone.addEventListener("drop", (event) => startUpload(event.dataTransfer.files));
  model.on("msg:custom", sendChunk);
  model.on("change:status", showMessages);
  model.on("change:error", showMessages);
  showMessages();
}

export default { render };
