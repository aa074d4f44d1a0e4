// The files that lie directly in a folder that was chosen or dropped.

/** From an input with `webkitdirectory`, which also gives those of folders within. */
export const chosenFolder = (files) => [...files].filter((file) => file.webkitRelativePath.split("/").length <= 2);

/** From the entry of a dropped folder. A browser lists it some files at a time. */
export async function droppedFolder(folder) {
  const reader = folder.createReader();
  const files = [];
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return files;
    const opened = (entry) => new Promise((resolve, reject) => entry.file(resolve, reject));
    files.push(...(await Promise.all(entries.filter(({ isFile }) => isFile).map(opened))));
  }
}
