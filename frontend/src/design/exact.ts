const TOKEN = /"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g
// Whatever draws nothing, passes for a plain space, or turns the direction of writing.
const UNSEEN = /((?![ \n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u
const DEEPEST_INDENT = 12

/** Lays JSON out token by token, since parsing would round big numbers and drop repeated keys. Other text stays. */
export function indented(json: string): string {
  try {
    JSON.parse(json)
  } catch {
    return json
  }
  let depth = 0
  const newLine = () => '\n' + '  '.repeat(Math.min(depth, DEEPEST_INDENT))
  return Array.from(json.matchAll(TOKEN), ([token]) => {
    if (token.startsWith('"')) return JSON.stringify(JSON.parse(token))
    if (token === '{' || token === '[') return (depth++, token + newLine())
    if (token === '}' || token === ']') return (depth--, newLine() + token)
    if (token === ',') return token + newLine()
    return token === ':' ? ': ' : token.replace(/\s/g, '')
  }).join('')
}

/** Text and, at every odd index, the JSON escape of a character that could not be seen. */
export function revealed(text: string): string[] {
  return text.split(UNSEEN).map((piece, index) => (index % 2 ? piece.split('').map(escaped).join('') : piece))
}

function escaped(unit: string): string {
  return '\\u' + unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')
}
