<script setup lang="ts">
import { useAttempt } from '@/api/requests'
import type { ToolService } from '@/api/types'
import ProblemNote from '@/design/ProblemNote.vue'

import RefusedHost from './RefusedHost.vue'
import { useToolbox } from './toolbox'

const props = defineProps<{ service: ToolService }>()

const attempt = useAttempt()
const toolbox = useToolbox()
const listAgain = () => props.service.kind !== 'http' && attempt(() => toolbox.refresh(props.service.id))
</script>

<template>
  <RefusedHost v-if="!service.hostAllowed" :host="service.host" :retry="listAgain" />
  <ProblemNote v-else :text="service.error ?? undefined" />
</template>
