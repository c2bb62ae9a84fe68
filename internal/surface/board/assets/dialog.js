// A modal dialog that lives as long as it is drawn.
import { useLayoutEffect, useRef } from "./lib/hooks.js";
import { Notices } from "./actions.js";
import { html } from "./parts.js";

// The rest of the page is inert behind it, so the topmost one has the notices.
export function Dialog({ id, title, topmost, onClose, children }) {
  const dialog = useRef();
  useLayoutEffect(() => {
    const element = dialog.current;
    element.showModal();
    return () => element.close();
  }, []);
  const cancel = (event) => {
    event.preventDefault();
    onClose();
  };
  return html`<dialog ref=${dialog} id=${id} aria-labelledby="${id}-title" onCancel=${cancel}>
    <div class="top">
      <h2 id="${id}-title" tabindex="-1">${title}</h2>
      <button type="button" class="link close" aria-label="Close" onClick=${onClose}>×</button>
    </div>
    ${children}
    ${topmost && html`<${Notices} />`}
  </dialog>`;
}
