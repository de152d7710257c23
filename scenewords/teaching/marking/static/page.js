// The marking page. Only HTML that rendering.py produced is assigned to innerHTML.

const POLL_INTERVAL_MS = 3000;
const COMMENT_SAVE_DELAY_MS = 600;
const FULL_CREDIT_ID = "full_credit";
const NO_CREDIT_ID = "no_credit";
const BLANK_ID = "blank";

const state = {
  overview: null,
  question: null,
  answer: null, // Null while the question's summary is shown.
  content: null, // The rendered text and the figures of `answer`.
  contentRequests: new Map(), // By answer id.
  itemIds: [], // In the order first shown, so that another marker's new item shifts no key.
  hasToggledItems: false, // Since `answer` was shown.
  isCommentModified: false,
  isSourceShown: false,
  editedItems: [], // The rubric as the dialog showed it.
  queue: Promise.resolve(),
  pendingCount: 0,
  commentTimer: 0,
};

// Requests

async function requestJson(path, body) {
  const options = body ? { method: "POST", body: JSON.stringify(body) } : { cache: "no-store" };
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server has stopped. Run `scenewords mark` again; saved marks are kept.");
  });
  const result = await response.json();
  if (!response.ok) throw new Error(result.error);
  return result;
}

/** Run `task` after the earlier ones, so that keys take effect in the order they were pressed. */
function enqueueTask(task) {
  state.pendingCount += 1;
  document.body.ariaBusy = "true";
  state.queue = state.queue.then(async () => {
    try {
      await saveComment();
      await task?.();
      showError("");
    } catch (error) {
      showError(`Your last action was not completed. ${error.message}`);
    }
    state.pendingCount -= 1;
    document.body.ariaBusy = String(state.pendingCount > 0);
    if (state.question) renderPage();
  });
}

function createChange(target, field, value) {
  return { field, target: target.id, value, replaces: target.seen[field] };
}

/** Return once the server has written `changes` to disk. `answer` is the one that they affect. */
async function saveChanges(changes, answer) {
  const { question } = state;
  const body = { answerId: answer?.id ?? "", changes };
  const result = await requestJson(`questions/${question.number}/changes`, body);
  setText("notice", "Saved");
  if (answer && result.previousRevision === question.revision) {
    question.revision = result.revision;
    question.answers[getAnswerIndex()] = result.answer;
  } else {
    await reloadQuestion();
  }
  if (answer) state.answer = result.answer;
}

async function saveComment() {
  if (!state.isCommentModified || !state.answer) return;
  const text = getElement("comment").value;
  await saveChanges([createChange(state.answer, "comment", text)], state.answer);
  state.isCommentModified = getElement("comment").value !== text;
}

async function reloadQuestion(number = state.question.number) {
  const question = await requestJson(`questions/${number}`);
  const ids = question.items.map((item) => item.id);
  const isSameQuestion = number === state.question?.number;
  const knownIds = isSameQuestion ? state.itemIds.filter((id) => ids.includes(id)) : [];
  state.itemIds = [...new Set([...knownIds, ...ids])];
  state.question = question;
  const answer = isSameQuestion && question.answers[getAnswerIndex()];
  // If another marker has just marked the shown answer, keep the state that this marker is
  // judging. A different mark then becomes a conflict, and does not overwrite theirs.
  const isMarkedMeanwhile = state.answer?.status === "unmarked" && answer?.status === "marked";
  if (!isMarkedMeanwhile) state.answer = answer || null;
  if (!state.answer) state.isCommentModified = false;
}

function requestContent(answer) {
  if (!state.contentRequests.has(answer.id)) {
    const request = requestJson(`questions/${state.question.number}/answers/${answer.id}`);
    state.contentRequests.set(answer.id, request);
    request.then(preloadFigures, () => state.contentRequests.delete(answer.id));
  }
  return state.contentRequests.get(answer.id);
}

function preloadFigures(content) {
  for (const name of content.figures) new Image().src = `figures/${name}`;
}

async function pollServer() {
  const revision = state.question?.revision;
  try {
    state.overview = await requestJson("overview");
    const progress = state.overview.questions.find((row) => row.number === state.question?.number);
    const isIdle = state.pendingCount === 0 && revision === state.question?.revision;
    if (isIdle && progress && progress.revision !== revision) enqueueTask(reloadQuestion);
    if (state.question) renderQuestionList();
  } catch (error) {
    showError(error.message);
  }
  setTimeout(pollServer, POLL_INTERVAL_MS);
}

// Navigation

function getAnswerIndex() {
  return state.question.answers.findIndex((answer) => answer.id === state.answer?.id);
}

/** Return the next answer with `status`, wrapping around, other than the shown one. */
function findNextAnswer(status) {
  const { answers } = state.question;
  const index = getAnswerIndex();
  const others = [...answers.slice(index + 1), ...answers.slice(0, Math.max(index, 0))];
  return others.find((answer) => answer.status === status);
}

async function showAnswer(answer) {
  state.content = answer ? await requestContent(answer) : null;
  state.answer = answer ?? null;
  state.hasToggledItems = false;
  document.querySelector("main").scrollTop = 0;
  const nextAnswer = findNextAnswer("unmarked");
  if (nextAnswer) requestContent(nextAnswer);
}

async function showNextUnmarked() {
  const isUnmarked = (answer) => answer.status === "unmarked";
  await showAnswer(findNextAnswer("unmarked") ?? state.question.answers.find(isUnmarked));
}

async function showNextConflict() {
  const answer = findNextAnswer("conflict");
  if (answer) return showAnswer(answer);
  const progress = state.overview.questions.find(
    (row) => row.conflictCount && row.number !== state.question.number,
  );
  if (!progress) return setText("notice", "No other answer has a conflict");
  await showQuestion(progress.number);
  await showAnswer(findNextAnswer("conflict") ?? state.answer);
}

async function stepAnswer(offset) {
  const { answers } = state.question;
  const index = state.answer ? getAnswerIndex() + offset : Math.min(offset, 0);
  await showAnswer(answers.at(index % answers.length));
}

async function showQuestion(number) {
  state.overview = await requestJson("overview");
  await reloadQuestion(number);
  state.answer = null;
  state.contentRequests.clear();
  history.replaceState(null, "", `#${number}`);
  await showAnswer(findNextAnswer("unmarked") ?? findNextAnswer("conflict"));
}

async function stepQuestion(offset) {
  const numbers = state.overview.questions.map((row) => row.number);
  const index = numbers.indexOf(state.question.number) + offset;
  await showQuestion(numbers.at(index % numbers.length));
}

/** Open the URL's question, else this marker's unfinished one, else one that nobody has begun. */
async function showFirstQuestion() {
  const { questions, marker, title } = await requestJson("overview");
  setText("title", title);
  setText("marker", `Marker: ${marker}`);
  const unfinished = questions.filter((row) => row.markedCount < row.answerCount);
  const first =
    questions.find((row) => `#${row.number}` === location.hash) ??
    unfinished.find((row) => row.markers.includes(marker)) ??
    unfinished.find((row) => row.markers.length === 0) ??
    unfinished[0] ??
    questions[0];
  await showQuestion(first.number);
}

// Actions

/** Return the ids of the items in the order of their keys: 1 to 9, then those without a key. */
function listNumberedItemIds() {
  return state.itemIds.filter((id) => id !== NO_CREDIT_ID);
}

function getItemId(digit) {
  return digit === 0 ? NO_CREDIT_ID : listNumberedItemIds()[digit - 1];
}

/** "No credit" excludes the items that give credit, and "full credit" already includes them. */
function addItemId(itemIds, newId) {
  const getFraction = (id) => state.question.items.find((item) => item.id === id).fraction;
  const isExclusive = (id) => id === FULL_CREDIT_ID || id === NO_CREDIT_ID;
  const givesCredit = (id) => isExclusive(id) || getFraction(id) > 0;
  const isCompatible = (id) =>
    !(isExclusive(id) && givesCredit(newId)) && !(isExclusive(newId) && givesCredit(id));
  return [...itemIds.filter((id) => id !== newId && isCompatible(id)), newId];
}

async function saveItems(itemIds) {
  if (state.answer) await saveChanges([createChange(state.answer, "items", itemIds)], state.answer);
}

async function giveItem(itemId) {
  if (!state.answer || !itemId) return;
  await saveItems(addItemId(state.hasToggledItems ? state.answer.items : [], itemId));
  state.hasToggledItems = false;
  if (state.answer.status === "conflict") return;
  setText("notice", `Saved: answer ${getAnswerIndex() + 1} has ${formatScore(state.answer.score)}`);
  await showNextUnmarked();
}

async function toggleItem(itemId) {
  if (!state.answer || !itemId) return;
  const { items } = state.answer;
  const hasItem = items.includes(itemId);
  await saveItems(hasItem ? items.filter((id) => id !== itemId) : addItemId(items, itemId));
  state.hasToggledItems = true;
}

async function undoLastAction() {
  const key = await requestJson("undo", {});
  if (!key.question) return setText("notice", "Nothing to undo");
  if (key.question === state.question.number) await reloadQuestion();
  else await showQuestion(key.question);
  const isTarget = ({ id }) => id === key.target;
  const answer = state.question.answers.find((row) => isTarget(row) || row.cells.some(isTarget));
  if (answer) await showAnswer(answer);
  setText("notice", answer ? "Undone" : "Undone: a change to the rubric");
}

function openRubricDialog(isAdding) {
  state.editedItems = listItems();
  const { points } = state.question;
  const rows = [...state.editedItems, null].map((item) => [
    createElement("input", {
      ariaLabel: item ? "Wording" : "Wording of the new item",
      placeholder: item ? "" : "New item",
      defaultValue: item?.text ?? "",
      required: Boolean(item),
      pattern: ".*\\S.*",
    }),
    createElement("input", {
      ariaLabel: item ? "Points" : "Points of the new item",
      type: "number",
      step: "any",
      min: -points,
      max: points,
      defaultValue: item ? computePoints(item.fraction) : 0,
      required: true,
    }),
  ]);
  getElement("rubric-rows").replaceChildren(...rows.flat());
  getElement("rubric-dialog").showModal();
  rows.at(isAdding ? -1 : 0)[0].focus();
}

async function saveRubric() {
  const inputs = getElement("rubric-rows").children;
  // Added items are sorted by id, so it starts with the item's index.
  const index = String(state.editedItems.length).padStart(3, "0");
  const newItem = { id: `${index}-${crypto.randomUUID()}`, seen: { text: [], fraction: [] } };
  const changes = [...state.editedItems, newItem].flatMap((item, row) => {
    const [text, points] = [inputs[2 * row], inputs[2 * row + 1]];
    const isAdded = item === newItem;
    if (isAdded && !text.value) return [];
    const isModified = (input) => isAdded || input.value !== input.defaultValue;
    const fraction = points.valueAsNumber / state.question.points;
    return [
      isModified(text) && createChange(item, "text", text.value.trim()),
      isModified(points) && createChange(item, "fraction", fraction),
    ].filter(Boolean);
  });
  if (changes.length) await saveChanges(changes);
}

// Rendering

function getElement(id) {
  return document.getElementById(id);
}

function setText(id, text) {
  getElement(id).textContent = text;
}

const renderedValues = new Map();

/** Call `render` only if `value` has changed, which preserves selections and clicks in progress. */
function renderIfChanged(id, value, render) {
  const json = JSON.stringify(value);
  if (renderedValues.get(id) !== json) render(getElement(id));
  renderedValues.set(id, json);
}

function setHtml(id, html) {
  renderIfChanged(id, html, (element) => (element.innerHTML = html));
}

function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

function createButton(task, properties, ...children) {
  return createElement("button", { ...properties, onclick: () => enqueueTask(task) }, ...children);
}

function showError(message) {
  setText("error", message);
  getElement("error").hidden = !message;
  if (message) setText("notice", "");
}

function computePoints(fraction) {
  return Number((fraction * state.question.points).toFixed(2));
}

function formatScore(score) {
  return `${score} of ${state.question.points}`;
}

function formatCount(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function listItems() {
  const ids = [...listNumberedItemIds(), NO_CREDIT_ID];
  return ids.map((id) => state.question.items.find((item) => item.id === id));
}

/** Count from the page's own state, which is more recent than the last overview. */
function computeProgress() {
  const { answers, items } = state.question;
  const countStatus = (status) => answers.filter((answer) => answer.status === status).length;
  const itemConflicts = items.filter((item) => item.conflicts.fraction);
  return {
    answerCount: answers.length,
    markedCount: countStatus("marked"),
    conflictCount: countStatus("conflict") + itemConflicts.length,
  };
}

function renderPage() {
  const { question } = state;
  const heading = `Question ${question.number.slice(1)}`;
  document.title = `${heading} · Marking`;
  setText("question-heading", `${heading} · ${formatCount(question.points, "point")}`);
  setHtml("question-text", question.html);
  setHtml("model-answer", question.modelAnswerHtml || "<p>The lesson has none.</p>");
  getElement("unlocated").hidden = !question.unlocatedCount;
  setText(
    "unlocated",
    `Not found in the notebook: ${formatCount(question.unlocatedCount, "answer")}. ` +
      "answers.html lists these, to be scored in marks.csv.",
  );
  renderQuestionList();
  renderRubric();
  renderAnswer();
  renderConflicts();
}

function renderQuestionList() {
  const rows = state.overview.questions.map(({ revision, ...row }) =>
    row.number === state.question.number ? { ...row, ...computeProgress(), isCurrent: true } : row,
  );
  const createRow = (row) =>
    createButton(
      () => showQuestion(row.number),
      { name: row.number, ariaCurrent: String(Boolean(row.isCurrent)) },
      createElement("b", {}, row.number.slice(1)),
      createElement("span", {}, `${row.markedCount} / ${row.answerCount}`),
      createElement("progress", { max: row.answerCount || 1, value: row.markedCount }),
      row.markers.length && createElement("small", { className: "muted" }, row.markers.join(", ")),
      row.conflictCount &&
        createElement(
          "small",
          { className: "conflict" },
          formatCount(row.conflictCount, "conflict"),
        ),
    );
  renderIfChanged("questions", rows, (list) => list.replaceChildren(...rows.map(createRow)));
}

function renderRubric() {
  const items = listItems();
  const createRows = (item, index) => {
    const key = item.id === NO_CREDIT_ID ? "0" : index < 9 && String(index + 1);
    const isPressed = Boolean(state.answer?.items.includes(item.id));
    const button = createButton(
      () => toggleItem(item.id),
      { className: "item", ariaPressed: String(isPressed), disabled: !state.answer },
      key && createElement("kbd", {}, key),
      createElement("span", {}, item.text),
      createElement("b", {}, item.conflicts.fraction ? "?" : String(computePoints(item.fraction))),
    );
    return [button, ...Object.keys(item.conflicts).map((field) => createItemConflict(item, field))];
  };
  const inputs = [state.question.number, state.question.points, items, state.answer?.items];
  renderIfChanged("rubric", inputs, (list) => list.replaceChildren(...items.flatMap(createRows)));
}

function createItemConflict(item, field) {
  const isWording = field === "text";
  const buttons = item.conflicts[field].map(({ marker, value }) =>
    createButton(
      () => saveChanges([createChange(item, field, value)]),
      {},
      `${marker}: ${isWording ? value : formatCount(computePoints(value), "point")}`,
    ),
  );
  const message = `Markers gave this item different ${isWording ? "wording" : "points"}. Choose:`;
  return createElement("div", { className: "panel warning" }, message, ...buttons);
}

function renderAnswer() {
  const { answer, content, question } = state;
  const comment = getElement("comment");
  const isTyping = document.activeElement === comment && comment.dataset.answerId === answer?.id;
  if (!state.isCommentModified && !isTyping) comment.value = answer?.comment ?? "";
  comment.dataset.answerId = answer?.id;
  comment.disabled = !answer;
  getElement("answer-panel").hidden = !answer;
  getElement("answer-heading").parentElement.hidden = !answer;
  getElement("summary").hidden = Boolean(answer);
  getElement("answer").dataset.id = answer?.id ?? "";
  if (!answer) return renderSummary();

  setText("answer-heading", `Answer ${getAnswerIndex() + 1} of ${question.answers.length}`);
  const score = answer.score === null ? "in a spreadsheet" : formatScore(answer.score);
  const labels = { unmarked: "Unmarked", conflict: "Conflict", marked: `Marked ${score}` };
  setText("answer-status", labels[answer.status]);
  getElement("answer-status").className = `badge ${answer.status}`;
  const details = [
    answer.studentCount > 1 && `${answer.studentCount} students, marked together`,
    answer.status === "marked" && answer.versions.length && `by ${listMarkers(answer)}`,
    content.data && `data: ${content.data}`,
  ];
  setText("answer-details", details.filter(Boolean).join(" · "));

  const source = createElement("pre", {}, content.source).outerHTML;
  const html = state.isSourceShown ? source : content.html;
  setHtml("answer", answer.id === BLANK_ID ? '<p class="muted">No answer.</p>' : html);
  const createFigure = (name) =>
    createElement(
      "a",
      { href: `figures/${name}`, target: "_blank" },
      createElement("img", { src: `figures/${name}`, alt: "A figure of the student's notebook" }),
    );
  renderIfChanged("figures", content.figures, (list) =>
    list.replaceChildren(...content.figures.map(createFigure)),
  );
}

function listMarkers(answer) {
  return [...new Set(answer.versions.map((version) => version.marker))].join(", ");
}

function renderSummary() {
  const { answerCount, markedCount, conflictCount } = computeProgress();
  const conflicts = conflictCount ? `, with ${formatCount(conflictCount, "conflict")} left` : "";
  setText(
    "summary-text",
    `${markedCount} of ${formatCount(answerCount, "answer")} marked${conflicts}`,
  );
  getElement("summary-conflict").hidden = !conflictCount;
}

function renderConflicts() {
  const { answer } = state;
  renderIfChanged("conflicts", [state.question.number, answer, state.question.items], (list) => {
    const panels = answer?.cells.map(createCellPanel) ?? [];
    list.replaceChildren(...(answer?.conflict ? [createMarkConflict(answer)] : []), ...panels);
  });
}

function createMarkConflict(answer) {
  const findItem = (id) => state.question.items.find((item) => item.id === id);
  const formatItem = (item) => `${item.text} (${computePoints(item.fraction)})`;
  const buttons = answer.versions
    .filter(({ value }) => answer.versions.length > 1 && value.every(findItem))
    .map(({ marker, value }) =>
      createButton(
        () => saveItems(value),
        {},
        `${marker}: ${value.map(findItem).map(formatItem).join("; ")}`,
      ),
    );
  const remedy = buttons.length
    ? "Choose one, or mark it again:"
    : "See the rubric, or mark it again.";
  return createElement(
    "div",
    { className: "panel warning" },
    `${answer.conflict} ${remedy}`,
    ...buttons,
  );
}

function createCellPanel(cell) {
  const { answer } = state;
  const subject = answer.studentCount > 1 ? "one of these students" : "this answer";
  const message = `${cell.fileName} gives ${subject} ${formatScore(cell.score)}.`;
  if (!cell.differs) return createElement("p", { className: "muted" }, message);
  const choices = {
    mark: `Use the mark: ${answer.score}`,
    spreadsheet: `Use ${cell.fileName}: ${cell.score}`,
  };
  const buttons = Object.keys(choices)
    .filter((value) => value !== cell.precedence)
    .map((value) =>
      createButton(
        () => saveChanges([createChange(cell, "precedence", value)], answer),
        {},
        choices[value],
      ),
    );
  const decisions = { mark: "The mark counts.", spreadsheet: "That score counts." };
  const className = cell.precedence ? "panel" : "panel warning";
  const text = `${message} ${decisions[cell.precedence] ?? "Choose which counts:"} `;
  return createElement("div", { className }, text, ...buttons);
}

// Input

// These move the focus, so they run at once: the keys that follow are text.
const IMMEDIATE_COMMANDS = {
  c: () => getElement("comment").focus(),
  a: () => openRubricDialog(true),
  e: () => openRubricDialog(false),
  "?": () => getElement("help-dialog").showModal(),
};
const QUEUED_COMMANDS = {
  Enter: showNextUnmarked,
  ArrowLeft: () => stepAnswer(-1),
  ArrowRight: () => stepAnswer(1),
  "[": () => stepQuestion(-1),
  "]": () => stepQuestion(1),
  Backspace: () => state.answer?.versions.length && saveItems([]),
  u: undoLastAction,
  x: showNextConflict,
  s: () => (state.isSourceShown = !state.isSourceShown),
};

/** Return whether `key` is that of a command. */
function runCommand(key) {
  if (key in IMMEDIATE_COMMANDS) IMMEDIATE_COMMANDS[key]();
  else if (key in QUEUED_COMMANDS) enqueueTask(QUEUED_COMMANDS[key]);
  else return false;
  return true;
}

function handleKey(event) {
  if (!state.question || event.isComposing || document.querySelector("dialog[open]")) return;
  if (event.target === getElement("comment")) {
    if (event.key === "Escape" || (event.key === "Enter" && !event.shiftKey)) {
      event.preventDefault();
      event.target.blur();
    }
    return;
  }
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const isBracket = key === "[" || key === "]"; // Many layouts type these with Alt or AltGr.
  const hasModifier = event.metaKey || ((event.ctrlKey || event.altKey) && !isBracket);
  const activatesControl = key === "Enter" && event.target.matches("button, a");
  const isRepeatedEdit = event.repeat && !key.startsWith("Arrow");
  if (hasModifier || activatesControl || isRepeatedEdit) return;
  // `code` is the physical key, which neither Shift nor the layout changes.
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  const isNumpadNavigation = event.code.startsWith("Numpad") && key !== digit;
  if (digit && !isBracket && !isNumpadNavigation) {
    const applyItem = event.shiftKey ? toggleItem : giveItem;
    enqueueTask(() => applyItem(getItemId(Number(digit))));
    event.preventDefault();
  } else if (runCommand(key)) {
    event.preventDefault();
  }
}

document.addEventListener("keydown", handleKey);
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (event.detail) button?.blur(); // After a mouse click, Enter must not repeat it.
  if (button?.dataset.key && state.question) runCommand(button.dataset.key);
});
getElement("comment").addEventListener("input", () => {
  state.isCommentModified = true;
  clearTimeout(state.commentTimer);
  state.commentTimer = setTimeout(enqueueTask, COMMENT_SAVE_DELAY_MS);
});
getElement("comment").addEventListener("blur", () => enqueueTask());
getElement("rubric-cancel").addEventListener("click", () => getElement("rubric-dialog").close());
getElement("rubric-form").addEventListener("submit", (event) => {
  event.preventDefault();
  getElement("rubric-dialog").close();
  enqueueTask(saveRubric);
});
window.addEventListener("beforeunload", (event) => {
  if (state.isCommentModified || state.pendingCount) event.preventDefault();
});

enqueueTask(showFirstQuestion);
setTimeout(pollServer, POLL_INTERVAL_MS);
