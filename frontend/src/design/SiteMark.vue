<script setup lang="ts">
import { useSite } from './site'

defineProps<{ height: number }>()
const site = useSite()
</script>

<template>
  <img :src="site.logo" alt="" :height :style="{ minWidth: `${height}px`, maxWidth: `${height * 3}px` }" />
</template>

<style scoped>
img {
  flex: none;
  object-fit: contain;
}
</style>
