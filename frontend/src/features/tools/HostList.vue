<script setup lang="ts">
import { X } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { useAttempt, useSubmission } from '@/api/requests'
import FormCard from '@/design/FormCard.vue'
import IconButton from '@/design/IconButton.vue'
import TextField from '@/design/TextField.vue'

import RefusedHost from './RefusedHost.vue'
import { useToolbox } from './toolbox'
import { namesIn } from './words'

const { t } = useI18n()
const attempt = useAttempt()
const toolbox = useToolbox()
const typed = ref('')
const refused = computed(() => new Set(toolbox.services.filter((one) => !one.hostAllowed).map(({ host }) => host)))

const { busy, problem, submit } = useSubmission(async () => {
  await toolbox.allow(namesIn(typed.value))
  typed.value = ''
  await toolbox.reload()
})

async function remove(host: string) {
  await attempt(() => toolbox.disallow(host))
  await toolbox.reload()
}
</script>

<template>
  <FormCard :title="t('tools.hosts.title')" :lead="t('tools.hosts.lead')" :problem @submit="submit">
    <RefusedHost v-for="host in refused" :key="host" :host />
    <ul v-if="toolbox.hosts.length" class="card plain-list divided" :aria-label="t('tools.hosts.title')">
      <li v-for="host in toolbox.hosts" :key="host" class="row">
        <span class="grow">{{ host }}</span>
        <IconButton :icon="X" :label="t('forms.remove', { name: host })" @click="remove(host)" />
      </li>
    </ul>
    <p v-else class="muted">{{ t('tools.hosts.none') }}</p>
    <TextField v-model="typed" code :label="t('tools.hosts.host')" :hint="t('tools.hosts.hostHint')" />
    <template #footer>
      <NButton type="primary" attr-type="submit" :loading="busy">{{ t('tools.hosts.add') }}</NButton>
    </template>
  </FormCard>
</template>

<style scoped>
li {
  padding: 4px 4px 4px 14px;
  font-family: var(--font-code);
}
</style>
