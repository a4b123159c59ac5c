<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import SelectField from '@/design/SelectField.vue'
import type { Schema } from '@/features/forms/fields'

import { useCatalogue } from './catalogue'
import type { StepDraft } from './draft'
import ValueFields from './ValueFields.vue'
import { schemaOf } from './values'

// Data is reached by a step that asks, and a plan by a step of its own kind.
const DATA_TOOL = 'query_business_data'

/** A step that calls a tool or runs a plan. `serviceGroup` is that of the plan that the step is in. */
const props = defineProps<{ serviceGroup: string }>()
const step = defineModel<StepDraft>({ required: true })

const { t } = useI18n()
const catalogue = useCatalogue()
const isTool = step.value.kind === 'tool'
const keyOf = (group: string, name: string) => (isTool || !name ? name : `${group} / ${name}`)

const targets = computed(() =>
  isTool
    ? catalogue.tools
        .filter(({ name, origin }) => origin !== 'plan' && name !== DATA_TOOL)
        .map(({ name, description, risk, parameters }) => ({
          value: name,
          label: name,
          name,
          group: '',
          hint: risk === 'low' ? description : `${description} ${t(`tools.risk.${risk}Text`)}`,
          schema: parameters as Schema,
          alias: name,
        }))
    : catalogue.plans.map(({ name, toolName, serviceGroup, description, published, parameters }) => ({
        value: keyOf(serviceGroup, toolName),
        label: `${name} (${keyOf(serviceGroup, toolName)})`,
        name: toolName,
        group: serviceGroup === props.serviceGroup ? '' : serviceGroup,
        hint: published ? description : t('plans.call.unpublished'),
        schema: schemaOf(parameters),
        alias: keyOf(serviceGroup, name),
      })),
)
const chosen = computed({
  get() {
    const key = keyOf(step.value.serviceGroup || props.serviceGroup, step.value.subject)
    // A step may know a plan by its name too, and in any case.
    const fits = (name: string) => (isTool ? name === key : name.toLowerCase() === key.toLowerCase())
    return targets.value.find(({ value, alias }) => fits(value) || fits(alias))?.value ?? key
  },
  set(key) {
    const { name, group, schema } = targets.value.find(({ value }) => value === key)!
    const kept = Object.entries(step.value.values).filter(([argument]) => argument in (schema.properties ?? {}))
    Object.assign(step.value, { subject: name, serviceGroup: group, values: Object.fromEntries(kept) })
  },
})
const target = computed(() => targets.value.find(({ value }) => value === chosen.value))
const options = computed(() => [
  ...(target.value ? [] : [{ value: chosen.value, label: chosen.value || t('plans.call.choose') }]),
  ...targets.value,
])
</script>

<template>
  <SelectField
    v-model="chosen"
    :label="t(`plans.call.${step.kind}`)"
    :hint="targets.length ? target?.hint : t(`plans.call.${step.kind}None`)"
    :options
  />
  <ValueFields :key="chosen" v-model="step.values" :schema="target?.schema" />
</template>
