// A tap in the picture of Airbnb's page answers its question with that point.

document.addEventListener('click', ({ target, clientX, clientY }) => {
  const picture = target instanceof Element ? target.closest('svg.pick') : null;
  const form = picture?.closest('form');
  if (!(picture instanceof SVGSVGElement) || !form) return;
  const point = new DOMPoint(clientX, clientY).matrixTransform(picture.getScreenCTM()?.inverse());
  for (const axis of /** @type {const} */ (['x', 'y'])) {
    form.querySelector(`[name=${axis}]`)?.setAttribute('value', String(Math.round(point[axis])));
  }
  form.requestSubmit();
});
