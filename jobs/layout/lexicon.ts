// All the words that finding tables knows, apart from units. Each is a hint that the score weighs, and none a rule.

function words(text: string): Set<string> {
  return new Set(text.trim().split(/\s+/));
}

export const LEXICON = {
  /** Usual in the names of columns. */
  name: words(`
    name value test id no nr index result parameter item description type status state verdict check time timestamp
    date datetime channel ch step measurement sample count key field serial low high limit comment x y z year month
    day hour well cycle point part voltage current power energy capacity resistance frequency freq amplitude phase
    temp temperature humidity pressure flow level force load torque stress strain stroke extension displacement
    position distance velocity speed acceleration angle weight mass length width height depth diameter thickness
    intensity wavelength absorbance concentration area signal counts potential wert datum zeit spannung strom kraft
    weg druck temperatur temps heure tension valeur fecha hora tiempo tempo valor data время дата ток напряжение 时间
    時間 日期 日時 温度 시간`),
  /** Begin a line about the whole file. */
  title: words(`
    report device instrument model station site operator user department dept project company customer file filename
    version firmware software created exported title start started begin end protokoll bericht datei gerät rapport
    fichier informe`),
  summary: words(`
    total totals subtotal grand sum min minimum max maximum mean average avg median sd std stdev stddev rsd cv
    variance count range cpk summe gesamt insgesamt mittel mittelwert totale totaal somme suma soma moyenne media
    média promedio gemiddelde итого всего среднее 合計 总计 合计 平均 平均值 最大 最小 最大值 最小值 합계 평균 標準偏差 标准差 표준편차 średnia
    odchylenie`),
  /** Label a line of the header that gives each column a setting. */
  setting: words(`
    limit limits upper lower usl lsl ucl lcl spec tol tolerance nominal channel tag type min max grenze toleranz
    sollwert limite 上限 下限`),
  unitsLabel: words("unit units einheit einheiten unité unités unidad unidades unità eenheid единицы 単位 单位 단위"),
};

/** Whether any word of the text is of that kind. */
export function hasWord(kind: keyof typeof LEXICON, text: string): boolean {
  return wordsOf(text).some((word) => LEXICON[kind].has(word));
}

export function wordsOf(text: string): string[] {
  return (
    text
      .slice(0, 60)
      .toLowerCase()
      .match(/\p{L}+/gu) ?? []
  );
}
