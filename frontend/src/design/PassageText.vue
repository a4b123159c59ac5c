<script setup lang="ts">
import { layOut } from './passage'
import TextBlocks from './TextBlocks.vue'

defineProps<{ text: string }>()
</script>

<template>
  <TextBlocks :blocks="layOut(text)" />
</template>
