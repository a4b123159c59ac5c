<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import FigureTable from '@/design/FigureTable.vue'

import type { WeighedQuote } from './shapes'

defineProps<{ quote: WeighedQuote; source: string }>()

const { t, te, n } = useI18n()
const DIGITS = { minimumFractionDigits: 2, maximumFractionDigits: 2 }
const named = (signal: string) => (te(`playground.signals.${signal}`) ? t(`playground.signals.${signal}`) : signal)
</script>

<template>
  <div class="columns">
    <figure>
      <blockquote class="verbatim" dir="auto">{{ quote.text }}</blockquote>
      <figcaption class="muted small">{{ source }}</figcaption>
    </figure>
    <FigureTable v-if="quote.confidence !== null" class="small" :label="t('playground.signal')">
      <thead>
        <tr>
          <th scope="col">{{ t('playground.signal') }}</th>
          <th scope="col">{{ t('playground.value') }}</th>
          <th scope="col">{{ t('playground.adds') }}</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="{ name, value, contribution } in quote.signals.filter((each) => each.contribution)" :key="name">
          <th scope="row">{{ named(name) }}</th>
          <td class="muted">{{ n(value, DIGITS) }}</td>
          <td :class="{ danger: contribution < 0 }">{{ n(contribution, { ...DIGITS, signDisplay: 'exceptZero' }) }}</td>
        </tr>
      </tbody>
      <tfoot>
        <tr>
          <th scope="row" colspan="2">{{ t('playground.confidence') }}</th>
          <td>{{ n(quote.confidence, DIGITS) }}</td>
        </tr>
      </tfoot>
    </FigureTable>
  </div>
</template>

<style scoped>
.columns {
  grid-template-columns: repeat(auto-fit, minmax(min(300px, 100%), 1fr));
  align-items: start;
  gap: 8px 24px;
}
figure {
  margin: 0;
  padding-inline-start: 14px;
  border-inline-start: 3px solid var(--line);
  overflow-wrap: anywhere;
}
figcaption {
  margin-top: 4px;
}
tfoot :is(th, td) {
  font-weight: 600;
}
</style>
