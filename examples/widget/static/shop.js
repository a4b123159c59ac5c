const basket = document.querySelector('#basket')

Citewell.mount({
  widget: document.body.dataset.widget,
  accent: '#4f46e5',
  suggestions: ['How long do I have to return something?', 'Put two of these in my basket'],
  token: async () => (await fetch('/citewell-token')).text(),
  headers: () => ({ 'X-Shop-Region': 'eu' }),
  context: () => document.querySelector('main').innerText,
  tools: {
    add_to_basket: {
      description: "Adds the product on this page to the customer's basket.",
      parameters: { type: 'object', properties: { count: { type: 'integer', minimum: 1 } }, required: ['count'] },
      run({ count }) {
        basket.value = Number(basket.value) + Number(count)
        return { inBasket: Number(basket.value) }
      },
    },
  },
})
