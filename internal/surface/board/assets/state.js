// All that the page knows. It is drawn from this alone, so an update can disturb nothing.
export const state = {
  // From the server: the overview, the operations' own descriptions, and why the latest look failed.
  overview: null, actions: [], trouble: null,
  // What is asked for, and the filter that the overview was made with, which lags behind typing.
  filter: "", rows: 50, filtered: "",
  // The ref of what is being read, and the form that is being filled in.
  reading: null, form: null,
  // By an action's key: what was typed, whether it is being sent, and why it was refused.
  drafts: JSON.parse(sessionStorage.drafts ?? "{}"), sending: {}, refusals: {},
  notices: [],
};

let draw;

export const drawWith = (render) => (draw = render);

export function update(change) {
  Object.assign(state, change);
  if (change.drafts) sessionStorage.drafts = JSON.stringify(change.drafts);
  draw();
}

// put("sending", key, true) sets one entry of a table, and put("sending", key) removes it.
export const put = (table, key, value) => update({ [table]: { ...state[table], [key]: value } });

export const detailOf = (ref) => state.overview?.details?.[ref];
