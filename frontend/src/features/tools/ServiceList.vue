<script setup lang="ts">
import { Bot, Globe, Plug } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

import EmptyState from '@/design/EmptyState.vue'

import ServiceState from './ServiceState.vue'
import { useToolbox } from './toolbox'

const ICONS = { http: Globe, mcp: Plug, a2a: Bot }

const { t } = useI18n()
const toolbox = useToolbox()
</script>

<template>
  <div v-if="!toolbox.services.length" class="card">
    <EmptyState :icon="Plug" :title="t('tools.service.none')" :text="t('tools.service.noneText')" />
  </div>
  <ul v-else class="card plain-list divided" :aria-label="t('tools.service.title')">
    <li v-for="service in toolbox.services" :key="service.id">
      <span class="icon-badge"><component :is="ICONS[service.kind]" /></span>
      <div class="grow stack">
        <div>
          <h2>
            <RouterLink :to="{ query: { service: service.id } }">{{ service.name }}</RouterLink>
          </h2>
          <p class="muted small truncate">
            {{ [t(`tools.origin.${service.kind}`), t('tools.count', service.toolCount), service.url].join(' · ') }}
          </p>
        </div>
        <ServiceState :service />
      </div>
    </li>
  </ul>
</template>

<style scoped>
li {
  position: relative;
  display: flex;
  align-items: start;
  gap: 16px;
  padding: 16px clamp(12px, 3vw, 20px);
}
.stack {
  gap: 8px;
}
a {
  color: inherit;
  text-decoration: none;
}
a::after {
  position: absolute;
  inset: 0;
  content: '';
}
a:hover {
  color: var(--accent);
}
</style>
