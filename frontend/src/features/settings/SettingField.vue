<script setup lang="ts">
import { RotateCcw } from '@lucide/vue'
import { NInput, NInputNumber } from 'naive-ui'
import { computed, useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'

import FormField from '@/design/FormField.vue'
import IconButton from '@/design/IconButton.vue'
import ProblemNote from '@/design/ProblemNote.vue'
import GroupChoice from '@/features/people/GroupChoice.vue'

import { pieces, type SynonymRow } from './draft'
import type { Field } from './groups'
import SwitchField from './SwitchField.vue'
import SynonymEditor from './SynonymEditor.vue'

const props = defineProps<{ field: Field; problem?: string; isDefault: boolean }>()
const emit = defineEmits<{ reset: [] }>()
const value = defineModel<unknown>({ required: true })

const { t } = useI18n()
const label = computed(() => t(`settings.${props.field.text}`))
const hint = (reranker?: string) => t(`settings.${props.field.text}Hint`, { reranker })
const status = computed(() => (props.problem ? 'error' : undefined))
const thresholds = computed(() => value.value as Record<string, number>)
const setting = useTemplateRef('setting')

/** The button goes away, so the focus must move on. */
function reset() {
  emit('reset')
  setting.value?.querySelector<HTMLElement>('input, textarea, [role=switch]')?.focus()
}
</script>

<template>
  <div
    ref="setting"
    class="setting"
    :class="{ wide: ['boolean', 'list'].includes(field.kind) || field.key === 'synonyms' }"
    :data-invalid="problem && ''"
  >
    <template v-if="field.key === 'synonyms'">
      <SynonymEditor :model-value="value as SynonymRow[]" @update:model-value="value = $event" />
      <ProblemNote :text="problem" />
    </template>
    <template v-else>
      <SwitchField
        v-if="field.kind === 'boolean'"
        :model-value="value as boolean"
        :label
        :hint="hint()"
        @update:model-value="value = $event"
      />
      <template v-else-if="field.key === 'approverGroups'">
        <GroupChoice
          :model-value="pieces(value as string, /\n/)"
          :label
          :hint="hint()"
          existing-only
          @update:model-value="value = $event.join('\n')"
        />
        <ProblemNote :text="problem" />
      </template>
      <template v-else-if="field.key === 'gateThresholds'">
        <FormField
          v-for="(threshold, reranker) in thresholds"
          :key="reranker"
          v-slot="{ input }"
          :label
          :hint="hint(reranker)"
          :problem
        >
          <NInputNumber
            :value="threshold"
            placeholder=""
            :status
            :show-button="false"
            :input-props="input"
            @update:value="value = { ...thresholds, [reranker]: $event }"
          />
        </FormField>
      </template>
      <FormField v-else v-slot="{ input }" :label :hint="hint()" :problem>
        <NInput
          v-if="field.kind === 'text' || field.kind === 'list'"
          :value="value as string"
          :type="field.kind === 'list' ? 'textarea' : 'text'"
          placeholder=""
          :status
          :autosize="field.kind === 'list' && { minRows: 3, maxRows: 14 }"
          :input-props="input"
          @update:value="value = $event"
        />
        <NInputNumber
          v-else
          :value="value as number"
          placeholder=""
          :status
          :show-button="false"
          :input-props="input"
          @update:value="value = $event"
        />
      </FormField>
      <IconButton
        v-if="!isDefault"
        class="reset"
        :icon="RotateCcw"
        :label="t('settings.reset', { name: label })"
        @click="reset"
      />
    </template>
  </div>
</template>

<style scoped>
.setting {
  position: relative;
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  align-content: start;
  gap: 16px;
}
.wide {
  grid-column: 1 / -1;
}
.setting :deep(:is(label, .label)) {
  padding-inline-end: 36px;
}
.reset {
  position: absolute;
  inset-inline-end: 0;
  top: 11px;
  translate: 0 -50%;
}
</style>
