<script setup lang="ts">
import type { ToolService } from '@/api/types'
import ProblemNote from '@/design/ProblemNote.vue'

import RefusedHost from './RefusedHost.vue'

defineProps<{ service: ToolService }>()
</script>

<template>
  <RefusedHost v-if="!service.hostAllowed" :host="service.host" />
  <ProblemNote v-else :text="service.error ?? undefined" />
</template>
