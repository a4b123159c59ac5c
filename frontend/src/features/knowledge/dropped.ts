export interface NamedFile {
  /** With its folders, so that two files of one name do not replace each other. */
  name: string
  file: File
}

const SYSTEM_FILE = /^\.|^~\$|^(Thumbs\.db|desktop\.ini)$/

/** The files of a picker. Those of a picked folder keep their paths. */
export function pickedFiles(files: FileList): NamedFile[] {
  return [...files]
    .map((file) => ({ name: file.webkitRelativePath || file.name, file }))
    .filter(({ name }) => !name.split('/').some((part, depth) => depth > 0 && SYSTEM_FILE.test(part)))
}

/** The files of a drop, with those inside its folders. */
export async function droppedFiles({ items }: DataTransfer): Promise<NamedFile[]> {
  const found = [...items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()]
    return entry?.isDirectory ? filesUnder(entry) : file ? [{ name: file.name, file }] : []
  })
  return (await Promise.all(found)).flat()
}

async function filesUnder(entry: FileSystemEntry): Promise<NamedFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject))
    return [{ name: entry.fullPath.slice(1), file }]
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader()
  const files: NamedFile[] = []
  // A folder is read in batches, until one is empty.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject))
    if (!batch.length) return files
    files.push(...(await Promise.all(batch.filter(({ name }) => !SYSTEM_FILE.test(name)).map(filesUnder))).flat())
  }
}
