<script setup lang="ts">
import { Plus } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRoute } from 'vue-router'

import { useErrorText } from '@/api/requests'
import LoadState from '@/design/LoadState.vue'
import PageFrame from '@/design/PageFrame.vue'
import ProblemNote from '@/design/ProblemNote.vue'

import HostList from './HostList.vue'
import ImportDialog from './ImportDialog.vue'
import ServiceDialog from './ServiceDialog.vue'
import ServiceList from './ServiceList.vue'
import ServicePage from './ServicePage.vue'
import SkippedList from './SkippedList.vue'
import { provideToolbox } from './toolbox'
import ToolList from './ToolList.vue'

const TABS = { tools: 'tools.title', services: 'tools.service.title', hosts: 'tools.hosts.title' }

const { t } = useI18n()
const route = useRoute()
const errorText = useErrorText()
const toolbox = provideToolbox()
const dialog = ref<'service' | 'import'>()
const tab = computed(() => Object.keys(TABS).find((name) => name === route.query.show) ?? 'tools')
const service = computed(() => toolbox.services.find(({ id }) => id === route.query.service))
const problems = computed(() =>
  toolbox.problems.map(({ source, name, reason }) => ({ name: [source, name].filter(Boolean).join(' · '), reason })),
)
</script>

<template>
  <ServicePage v-if="service" :key="service.id" :service />
  <PageFrame v-else :title="t('tools.title')" :lead="t('tools.lead')">
    <template #actions>
      <NButton @click="dialog = 'import'">{{ t('tools.import.title') }}</NButton>
      <NButton type="primary" @click="dialog = 'service'"
        ><template #icon><Plus /></template>{{ t('tools.service.add') }}</NButton
      >
    </template>
    <nav class="tabs" :aria-label="t('tools.title')">
      <button
        v-for="(text, name) in TABS"
        :key="name"
        :aria-current="tab === name"
        @click="$router.push({ query: { show: name } })"
      >
        {{ t(text) }}
      </button>
    </nav>
    <LoadState v-if="!toolbox.isLoaded" :error="toolbox.error" @retry="toolbox.reload" />
    <template v-else>
      <ProblemNote v-if="toolbox.error" :text="errorText(toolbox.error)">
        <NButton size="small" @click="toolbox.reload">{{ t('common.retry') }}</NButton>
      </ProblemNote>
      <ServiceList v-if="tab === 'services'" />
      <HostList v-else-if="tab === 'hosts'" />
      <template v-else>
        <SkippedList :skipped="problems" />
        <ToolList :tools="toolbox.tools" />
      </template>
    </template>
  </PageFrame>
  <ServiceDialog v-if="dialog === 'service'" @close="dialog = undefined" />
  <ImportDialog v-if="dialog === 'import'" @close="dialog = undefined" />
</template>
