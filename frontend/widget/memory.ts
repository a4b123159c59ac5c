interface Remembered {
  visitorKey?: string
  conversationId?: string
  isOpen?: boolean
}

/** What follows a visitor from page to page in one tab. Where the browser blocks storage, nothing does. */
export function tabMemory(widget: string) {
  const key = `citewell:${widget}`
  let kept: Remembered = {}
  try {
    kept = JSON.parse(sessionStorage.getItem(key) ?? '{}') ?? {}
  } catch {}
  return {
    recall: () => kept,
    remember(change: Remembered) {
      kept = { ...kept, ...change }
      try {
        sessionStorage.setItem(key, JSON.stringify(kept))
      } catch {}
    },
  }
}
