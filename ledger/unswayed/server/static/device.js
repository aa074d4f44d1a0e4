// What stays in this browser: private keys, the outbox and receipts. A write returns once it is on disk.

let database;

async function transact(mode, work) {
  database ??= await new Promise((resolve, reject) => {
    const opening = indexedDB.open("unswayed", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("kept");
    opening.onsuccess = () => {
      opening.result.onclose = () => (database = undefined); // as phones do to a page in the background
      resolve(opening.result);
    };
    opening.onerror = () => reject(unusable(opening.error));
  });
  return new Promise((resolve, reject) => {
    const transaction = database.transaction("kept", mode, { durability: "strict" });
    const request = work(transaction.objectStore("kept"));
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(unusable(transaction.error));
  });
}

const unusable = (cause) =>
  new Error(`This browser cannot keep what you send (${cause?.name}). Allow this site to store data, and reload.`);

export const recall = (key) => transact("readonly", (store) => store.get(key));
export const keep = (key, value) => transact("readwrite", (store) => store.put(value, key));

/** Replace what is kept under a key with what `change` makes of it, and return that. Tabs take turns. */
export function update(key, change) {
  return navigator.locks.request(JSON.stringify(key), async () => {
    const changed = await change(await recall(key));
    await (changed === undefined ? transact("readwrite", (store) => store.delete(key)) : keep(key, changed));
    return changed;
  });
}

/** What is kept under a key, made on first use. Two tabs get the same. */
export const once = (key, make) => update(key, (kept) => kept ?? make());
