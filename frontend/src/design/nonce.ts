/** The content security policy asks a nonce of each style element, and Naive UI has no way to be given one. */
const nonce = document.querySelector<HTMLElement>('meta[property="csp-nonce"]')?.nonce
const create = document.createElement.bind(document)

document.createElement = (name: string, options?: ElementCreationOptions) => {
  const element = create(name, options)
  if (name === 'style') element.nonce = nonce
  return element
}
