<script setup lang="ts">
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRouter } from 'vue-router'

import { FormError } from '@/api/requests'
import type { SpecificationPreview, ToolService } from '@/api/types'
import FormDialog from '@/design/FormDialog.vue'
import SearchField from '@/design/SearchField.vue'

import { fromDraft, toDraft } from './service'
import ServiceFields from './ServiceFields.vue'
import SkippedList from './SkippedList.vue'
import { useToolbox } from './toolbox'
import { RISK_COLOURS } from './words'

const props = defineProps<{ preview: SpecificationPreview; service?: ToolService }>()
defineEmits<{ close: [] }>()

const { t } = useI18n()
const router = useRouter()
const toolbox = useToolbox()
const draft = ref(toDraft({ name: props.preview.title, url: props.preview.baseUrl }))
const typed = ref('')
const chosen = ref(new Set<string>())
const shown = computed(() =>
  props.preview.operations.filter(({ name, method, path, description }) =>
    `${name} ${method} ${path} ${description}`.toLowerCase().includes(typed.value.trim().toLowerCase()),
  ),
)
const all = computed({
  get: () => shown.value.length > 0 && shown.value.every(({ name }) => chosen.value.has(name)),
  set: (on) => shown.value.forEach(({ name }) => (on ? chosen.value.add(name) : chosen.value.delete(name))),
})
// If the import fails after the service is made, the next try must not make another.
let made: string | undefined

async function saveService() {
  const typedService = fromDraft(draft.value)
  if (made) await toolbox.changeService(made, typedService)
  return (made ??= (await toolbox.addService({ ...typedService, kind: 'http' })).id)
}

async function save() {
  if (!chosen.value.size) throw new FormError(t('tools.import.noneChosen'))
  const id = props.service?.id ?? (await saveService())
  await toolbox.take(id, props.preview.id, [...chosen.value])
  await router.push({ query: { service: id } })
}
</script>

<template>
  <FormDialog
    wide
    :title="t('tools.import.operations')"
    :submit-label="t('tools.import.take', chosen.size)"
    :action="save"
    @close="$emit('close')"
  >
    <SearchField v-model="typed" :label="t('people.filter')" @keydown.enter.prevent />
    <div class="card" role="group" :aria-label="t('tools.import.operations')">
      <label class="all row"><input v-model="all" type="checkbox" />{{ t('tools.import.all', shown.length) }}</label>
      <div class="operations">
        <label v-for="{ name, method, path, description, risk } in shown" :key="name" class="row">
          <input v-model="chosen" type="checkbox" :value="name" />
          <span class="grow">
            <code>{{ method }} {{ path }}</code>
            <span class="about muted small truncate">{{ name }} · {{ description }}</span>
          </span>
          <span class="tag" :class="RISK_COLOURS[risk]">{{ t(`tools.risk.${risk}`) }}</span>
        </label>
      </div>
    </div>
    <SkippedList :skipped="preview.skipped" />
    <ServiceFields v-if="!service" v-model="draft" kind="http" />
  </FormDialog>
</template>

<style scoped>
label {
  gap: 10px;
  padding: 6px 12px;
  cursor: pointer;
}
.all {
  padding-block: 10px;
  border-bottom: 1px solid var(--line);
  font-weight: 500;
}
.operations {
  max-height: 280px;
  overflow-y: auto;
}
code {
  font-family: var(--font-code);
  overflow-wrap: anywhere;
}
.about {
  display: block;
}
</style>
