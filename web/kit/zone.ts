/** The browser's time zone. */
export const OWN_ZONE: string = Intl.DateTimeFormat().resolvedOptions().timeZone;
