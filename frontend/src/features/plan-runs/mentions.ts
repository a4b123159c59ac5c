const MOST = 8
const RUN_ID = /^([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\)/

/** The runs of this site that an answer links to. An answer links to every run that it had to leave unfinished. */
export function linkedRuns(markdown: string, site: string): string[] {
  const [, ...tails] = markdown.split(`](${site}/plans/runs/`)
  return [...new Set(tails.flatMap((tail) => RUN_ID.exec(tail)?.[1] ?? []))].slice(0, MOST)
}
