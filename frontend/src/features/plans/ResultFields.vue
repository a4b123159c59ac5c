<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import TextField from '@/design/TextField.vue'

import type { Draft } from './draft'
import PlaceholderArea from './PlaceholderArea.vue'
import { placeholdersOf } from './references'

const VALUE = '{"total": "<<step1.rows.0.0>>"}'

const draft = defineModel<Draft>({ required: true })

const { t } = useI18n()
const isStructured = !!(draft.value.result.value || draft.value.result.schema)
</script>

<template>
  <PlaceholderArea :names="placeholdersOf(draft, draft.steps)">
    <TextField
      v-model="draft.result.text"
      class="template"
      type="textarea"
      optional
      :label="t('plans.result.text')"
      :hint="t('plans.result.textHint')"
    />
    <template #after>
      <details :open="isStructured">
        <summary>{{ t('plans.result.structured') }}</summary>
        <div class="columns">
          <TextField
            v-model="draft.result.value"
            class="template"
            type="textarea"
            code
            optional
            :label="t('plans.result.value')"
            :hint="t('plans.result.valueHint', { example: VALUE })"
          />
          <TextField
            v-model="draft.result.schema"
            type="textarea"
            code
            optional
            :label="t('plans.result.schema')"
            :hint="t('plans.result.schemaHint')"
          />
        </div>
      </details>
    </template>
  </PlaceholderArea>
</template>

<style scoped>
summary {
  cursor: pointer;
}
.columns {
  margin-top: 12px;
}
</style>
