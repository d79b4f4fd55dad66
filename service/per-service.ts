import type { Service } from "./service.ts";

/** Gives each service one of something, made at first need and closed with the service. */
export function perService<Thing extends object & { close?(): void | Promise<void> }>(
  make: (service: Service) => Thing,
): (service: Service) => Thing {
  const things = new WeakMap<Service, Thing>();
  return (service) => {
    const known = things.get(service);
    if (known) return known;
    const thing = make(service);
    things.set(service, thing);
    service.onClose(() => thing.close?.());
    return thing;
  };
}
