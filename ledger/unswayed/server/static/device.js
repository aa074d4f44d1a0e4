// What stays in this browser: private keys, the unrevealed answer, and receipts. A write returns once it is on disk.

let database;

async function transact(mode, work) {
  database ??= await new Promise((resolve, reject) => {
    const opening = indexedDB.open("unswayed", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("kept");
    opening.onsuccess = () => resolve(opening.result);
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
  new Error(`This browser cannot keep your answer (${cause?.name}). Allow this site to store data, and reload.`);

export const recall = (key) => transact("readonly", (store) => store.get(key));
export const keep = (key, value) => transact("readwrite", (store) => store.put(value, key));
export const forget = (key) => transact("readwrite", (store) => store.delete(key));

/** What is kept under a key, made on first use. Two tabs get the same. */
export function once(key, make) {
  return navigator.locks.request(JSON.stringify(key), async () => {
    if ((await recall(key)) === undefined) await keep(key, await make());
    return recall(key);
  });
}
