// The floor's side in the page.

/**
 * @typedef {object} Step
 * @property {'inbox' | 'thread' | 'send' | 'show' | 'save' | 'sweep'} do
 * @property {string} [text]
 * @property {string[]} [listings]
 * @property {string} [first]
 * @property {string} [last]
 * @property {string} [state]
 * @property {number} [price]
 */

/**
 * Acts the moment that the page allows it. Runs in the page, so it uses nothing outside itself.
 * @param {Step[]} steps
 * @returns {Promise<{ at: number, seen: any }>} `at` counts from the start of the navigation.
 */
export async function drive(steps) {
  const [COLUMN, DAY] = [80, 86_400_000];
  /** @type {(selector: string) => any} */
  const find = (selector) => document.querySelector(selector);
  /** @type {(selector: string) => HTMLElement[]} */
  const all = (selector) => [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(selector))];

  let wake = () => {};
  new MutationObserver(() => wake()).observe(document, { subtree: true, childList: true, attributes: true });
  /** @type {<T>(look: () => T) => Promise<T>} */
  async function until(look) {
    while (!look()) await new Promise((resolve) => (wake = () => resolve(null)));
    return look();
  }

  /** @type {{ name: string, variables: any, data?: any }[]} */
  const requests = [];
  const send = window.fetch;
  window.fetch = async (address, options) => {
    const query = new URL(`${address}`, location.origin).searchParams;
    /** @type {(typeof requests)[0]} */
    const request = { name: query.get('operationName') ?? '', variables: JSON.parse(query.get('variables') ?? '{}') };
    requests.push(request);
    wake();
    const response = await send(address, options);
    const parse = response.json.bind(response);
    response.json = async () => {
      const body = await parse();
      request.data = body.data;
      wake();
      return body;
    };
    return response;
  };
  const asked = (/** @type {string} */ name) => requests.filter((request) => request.name === name);
  const answered = (/** @type {string} */ name) => until(() => asked(name).at(-1)?.data);

  /** @type {(field: HTMLElement, text?: string) => void} */
  function type(field, text) {
    field.focus();
    document.execCommand('selectAll');
    document.execCommand('insertText', false, text);
  }

  /** @type {(listing?: string, date?: string) => HTMLElement | null} */
  function loadedCell(listing, date) {
    const cell = find(`[data-testid="calendar-day-${listing}-${date}"]`);
    return cell?.textContent.startsWith('Loading') ? null : cell;
  }

  /** @param {string} date */
  async function jump(date) {
    const header = await until(() => find('[data-testid^=date-cell-]'));
    const days = (Date.parse(date) - Date.parse(header.dataset.testid.slice(-10))) / DAY;
    find('[data-testid=main-content-grid] > [role=grid]').scrollLeft = header.offsetLeft + days * COLUMN;
  }

  /** @type {Record<Step['do'], (step: Step) => Promise<unknown>>} */
  const ACTS = {
    async inbox() {
      for (let pages = 1; ; pages++) {
        const { pageInfo } = (await until(() => asked('ViaductInboxData')[pages - 1]?.data)).node.messagingInbox.inboxItems;
        await new Promise((resolve) => setTimeout(resolve));
        const rows = all('[data-testid^=inbox_list_]');
        if (!pageInfo.hasNextPage) return rows.map((row) => row.dataset.testid?.split('_').at(-1));
        rows.at(-1)?.scrollIntoView();
      }
    },

    async thread() {
      const bubbles = '[data-testid=message-list] [data-item-id]:not([data-item-id="-1"])';
      await until(() => find(bubbles));
      return all(bubbles).map((bubble) => bubble.dataset.itemId);
    },

    async send({ text }) {
      type(await until(() => find('#message_input')), text);
      find('[data-testid=messaging_compose_bar_send_button]').click();
      await answered('CreateBulkMessagesMutation');
    },

    async show({ listings = [], first = '', last }) {
      const isShown = () => listings.every((listing) => loadedCell(listing, first) && loadedCell(listing, last));
      if (!isShown()) await jump(first);
      await until(isShown);
    },

    async save({ listings = [], first, last, state, price }) {
      for (const cell of [loadedCell(listings[0], first), loadedCell(listings.at(-1), last)]) {
        for (const type of ['mousedown', 'mouseup']) cell?.dispatchEvent(new MouseEvent(type, { bubbles: true }));
      }
      if (price) type(await until(() => find('form [type=tel]')), `${price}`);
      else (await until(() => find(`form [value=${state === 'blocked' ? 'unavailable_persistent' : 'available'}]`))).click();
      find('form [type=submit]').click();
      // The panel closes once every request has been answered.
      await until(() => !find('form [type=submit]'));
    },

    /** Moves on as soon as the page has asked, without waiting for the answers. Every row is in view. */
    async sweep({ first = '', last = '' }) {
      const blocks = () => asked('multicalListingsAndCalendars');
      /** @param {any} data */
      const calendarOf = (data) => data.patek.getMultiCalendarListingsAndCalendars;
      await until(() => find('[data-testid^=date-cell-]'));
      for (let date = first; date <= last; date = new Date(Date.parse(date) + DAY).toISOString().slice(0, 10)) {
        const isAsked = () => blocks().some(({ variables: v }) => v.startDate <= date && date <= v.endDate);
        if (isAsked()) continue;
        await jump(date);
        await until(isAsked);
      }
      await until(() => blocks().every(({ data }) => data));
      const calendars = blocks().flatMap(({ data }) => calendarOf(data).hostCalendarsResponse.calendars);
      return calendars.flatMap(({ days }) => days).map((day) => [`${day.listingId} ${day.day}`, day.price.nativePrice]);
    },
  };

  let seen;
  for (const step of steps) seen = await ACTS[step.do](step);
  return { at: performance.now(), seen };
}
