import { useResizeObserver } from '@vueuse/core'
import { GridComponent } from 'echarts/components'
import { init, use, type EChartsCoreOption, type EChartsType } from 'echarts/core'
import { SVGRenderer } from 'echarts/renderers'
import { onBeforeUnmount, shallowRef, watchEffect, type ShallowRef } from 'vue'

/** Draws in the element, and again whenever its width or anything that `option` reads changes. */
export function usePlot(
  element: Readonly<ShallowRef<HTMLElement | null>>,
  option: (width: number) => EChartsCoreOption,
) {
  const plot = shallowRef<EChartsType>()
  const width = shallowRef(0)

  use([GridComponent, SVGRenderer])
  useResizeObserver(element, ([entry]) => {
    width.value = entry!.contentRect.width
    plot.value ??= init(element.value, undefined, { renderer: 'svg' })
    plot.value.resize()
  })
  watchEffect(() => {
    if (!plot.value) return
    const { fontFamily } = getComputedStyle(element.value!)
    plot.value.setOption({ animation: false, textStyle: { fontFamily }, ...option(width.value) }, true)
  })
  onBeforeUnmount(() => plot.value?.dispose())
  return { plot }
}
