<script setup lang="ts">
import { ArrowLeft, Pencil, Trash2, Wrench } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRouter } from 'vue-router'

import { useSubmission } from '@/api/requests'
import type { ToolService } from '@/api/types'
import { useConfirmedDelete } from '@/design/confirm'
import EmptyState from '@/design/EmptyState.vue'
import IconButton from '@/design/IconButton.vue'
import PageFrame from '@/design/PageFrame.vue'
import ProblemNote from '@/design/ProblemNote.vue'

import DefinitionDialog from './DefinitionDialog.vue'
import ImportDialog from './ImportDialog.vue'
import ServiceDialog from './ServiceDialog.vue'
import ServiceState from './ServiceState.vue'
import SkippedList from './SkippedList.vue'
import { useToolbox } from './toolbox'
import ToolList from './ToolList.vue'

const props = defineProps<{ service: ToolService }>()

const { t, d } = useI18n()
const router = useRouter()
const toolbox = useToolbox()
const confirmDelete = useConfirmedDelete()
const dialog = ref<'service' | 'definition' | 'import'>()
const tools = computed(() => toolbox.tools.filter(({ serviceId }) => serviceId === props.service.id))
const { busy, problem, submit: refresh } = useSubmission(() => toolbox.refresh(props.service.id))

function askToDelete() {
  const { id, name } = props.service
  confirmDelete(t('tools.service.deleteTitle'), t('tools.service.deleteText', { name }), async () => {
    await toolbox.removeService(id)
    await router.replace({ query: { show: 'services' } })
  })
}
</script>

<template>
  <PageFrame :title="service.name" :lead="`${t(`tools.origin.${service.kind}`)} · ${service.url}`">
    <template #before>
      <RouterLink class="back row" :to="{ query: { show: 'services' } }"
        ><ArrowLeft />{{ t('tools.service.all') }}</RouterLink
      >
    </template>
    <template #actions>
      <div class="actions row">
        <template v-if="service.kind === 'http'">
          <NButton @click="dialog = 'import'">{{ t('tools.import.title') }}</NButton>
          <NButton type="primary" @click="dialog = 'definition'">{{ t('tools.definition.add') }}</NButton>
        </template>
        <NButton v-else :loading="busy" @click="refresh">{{ t('logs.refresh') }}</NButton>
        <IconButton :icon="Pencil" :label="t('tools.service.edit')" @click="dialog = 'service'" />
        <IconButton :icon="Trash2" :label="t('tools.service.delete')" @click="askToDelete" />
      </div>
    </template>
    <ProblemNote :text="problem" />
    <ServiceState :service />
    <SkippedList :skipped="service.skipped" />
    <ToolList v-if="tools.length" :tools />
    <div v-else class="card">
      <EmptyState
        :icon="Wrench"
        :title="t('tools.service.empty')"
        :text="t(service.kind === 'http' ? 'tools.service.emptyHttp' : 'tools.service.emptyRemote')"
      />
    </div>
    <p v-if="service.kind !== 'http' && tools.length" class="muted small" role="status">
      {{
        t('tools.service.listed', {
          time: d(new Date(service.refreshedAt), { dateStyle: 'medium', timeStyle: 'medium' }),
        })
      }}
    </p>
    <ServiceDialog v-if="dialog === 'service'" :service @close="dialog = undefined" />
    <DefinitionDialog v-if="dialog === 'definition'" :service-id="service.id" @close="dialog = undefined" />
    <ImportDialog v-if="dialog === 'import'" :service @close="dialog = undefined" />
  </PageFrame>
</template>

<style scoped>
.back {
  justify-self: start;
  margin-bottom: -12px;
  text-decoration: none;
}
.actions {
  flex-wrap: wrap;
}
</style>
