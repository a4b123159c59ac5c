<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import type { Target } from './chat'

defineProps<{ dataSources: string[] }>()
const target = defineModel<Target>({ required: true })

const { t } = useI18n()
</script>

<template>
  <select v-model="target" class="truncate" :aria-label="t('portal.composer.lookIn')">
    <option :value="{}">{{ t('portal.composer.automatic') }}</option>
    <option :value="{ lookIn: 'documents' }">{{ t('portal.composer.documents') }}</option>
    <optgroup :label="t('portal.composer.data')">
      <option v-for="dataSource in dataSources" :key="dataSource" :value="{ dataSource }">{{ dataSource }}</option>
    </optgroup>
  </select>
</template>

<style scoped>
select {
  max-width: 170px;
  height: 28px;
  padding-inline: 6px;
}
</style>
