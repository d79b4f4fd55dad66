// The words that generated files are written in.

export interface Language {
  names: string[];
  units: string[];
  keys: string[];
  things: string[];
  summaries: string[];
  settings: string[];
  unitsLabel: string;
  prose: string[];
}

const list = (text: string): string[] => text.trim().split(/\s*,\s*/);
const SYMBOLS = list(
  "V,mV,A,mA,uA,s,ms,min,Hz,kHz,°C,K,%,mm,µm,N,kN,MPa,bar,m/s,mg/l,ppm,nm,W,dB,rpm,g,Ohm,W/m2,counts,1/s,deg",
);

/** Words that begin a line about the whole file. */
export const TITLES = list(
  "Serial,Model,Station,Device,Site,Lot,Operator,User,Customer,Company,Instrument,Start,Started,Created,Version,Project,File,Count,Rig,Line",
);
/** Names for a column of things that were checked, and for a column of verdicts. */
export const CHECKLIST_NAMES = [list("Test,Step,Item,Check,Name,Parameter"), list("Result,Status,Verdict,State,Value")];

export const LANGUAGES: Record<string, Language> = {
  english: {
    names:
      list(`Time,Voltage,Current,Temp,Force,Sample ID,Step,Cycle,Load,Strain,Ewe,U1,T_in,CH1,CH2,CH3,Ax,Ay,Az,x,y,Freq,
      Phase,Wavelength,Abs,RH,Wind dir,Batt,Flow rate,Ret. Time,Area,Height,Conc,pH,Depth,Status,Well,Ct,Zreal,Zimag,Q charge,
      Peak width,Date,No.,Index,Result,Name,Comment,Speed,rpm_set,vbat,acc_x,lat,lon,Dose,Tilt,Mean,Max,Error,Value,t,I,R,Theta`),
    units: [...SYMBOLS, ...list("Volt,Second,sec,degC,Celsius,mbar,a.u.,kg")],
    keys: list(`Operator,Model,Serial number,Date,Start time,Sample rate,Gain,Range,Firmware version,File name,Comment,Method,
      Points,Mode,Location,Sample name,Interval,Trigger,Probe,Scan speed,Slit width,Batch,Type,Channel,Units,Temperature`),
    things: list(
      "Ann,Bolt,Supply rail,fast,Auto,on,Roof,PASS,FAIL,idle,Charge,Rest,River,Linear,DC,Normal,Oven 2,steel,Noise,Ripple,Pump,ok,Left",
    ),
    summaries: list("Total,Mean,Min,Max,SD,Variance,Average,Std Dev,RSD"),
    settings: list("Upper limit,Lower limit,Nominal,Gain,Offset,Range,USL,LSL,Channel"),
    unitsLabel: "Units",
    prose: list(
      "data,was,recorded,by,the,logger,export,of,test,report,do,not,edit,for,with,results,Acme,raw,measurement,begin,end,from",
    ),
  },
  german: {
    names: list(
      "Zeit,Spannung,Strom,Kraft,Weg,Länge,Breite,Dehnung,Feuchte,Drehzahl,Kanal 1,Kanal 2,Winkel,Zählrate,Nr,Teil,Messwert,U_B,Datum,Uhrzeit,Dicke,Lage",
    ),
    units: [...SYMBOLS, ...list("Grad,U/min,Stk,Sek,Imp/s")],
    keys: list(
      "Prüfer,Gerät,Seriennummer,Datum,Messbereich,Auftrag,Werkstoff,Bemerkung,Abtastrate,Kunde,Charge,Vorkraft",
    ),
    things: list("Müller,Stahl,gut,schlecht,ein,aus,Halle 3,Welle,Deckel,langsam,Zugversuch,Ofen"),
    summaries: list("Summe,Mittelwert,Kleinstwert,Größtwert,Streuung,Varianz"),
    settings: list("Obere Grenze,Untere Grenze,Sollwert,Faktor"),
    unitsLabel: "Einheit",
    prose: list("Messung,der,Probe,wurde,mit,erstellt,von,Daten,Protokoll,am,nicht,ändern"),
  },
  romance: {
    names: list(
      "Temps,Tension,Courant,Débit,Hauteur,Vitesse,Fecha,Hora,Presión,Caudal,Muestra,Umidade,Corrente,Peso,Essai,Voie 1,Voie 2,Lluvia,Ángulo",
    ),
    units: [...SYMBOLS, ...list("tr/min,grados,seg,pouces")],
    keys: list("Opérateur,Appareil,Numéro de série,Estación,Muestreo,Campione,Commentaire,Durée,Lote,Responsable"),
    things: list("Dupont,acier,bon,marche,arrêt,Norte,lento,cuve,válido,Pozo"),
    summaries: list("Somme,Moyenne,Mínimo,Máximo,Écart type,Varianza"),
    settings: list("Limite haute,Limite basse,Consigne,Escala"),
    unitsLabel: "Unité",
    prose: list("mesure,de,la,datos,del,ensayo,créé,par,le,prova,con,fichier"),
  },
  russian: {
    names: list(
      "Время,Напряжение,Ток,Сила,Давление,Частота,Угол,Масса,Номер,Образец,Расход,Канал 1,Канал 2,Влажность,Длина",
    ),
    units: list("с,мс,В,мВ,А,мА,Гц,кПа,мм,Н,кг,°С,%,об/мин,м/с,Ом,град"),
    keys: list("Оператор,Прибор,Дата,Диапазон,Режим,Заводской номер,Примечание,Шаг"),
    things: list("Иванов,сталь,годен,брак,вкл,выкл,печь,авто"),
    summaries: list("Итого,Среднее,Мин,Макс,СКО,Дисперсия"),
    settings: list("Верхний предел,Нижний предел,Номинал"),
    unitsLabel: "Ед. изм.",
    prose: list("протокол,измерения,данные,получены,на,стенде,опыт,для"),
  },
  eastAsian: {
    names: list(
      "時間,電圧,電流,温度,荷重,変位,測定値,判定,番号,湿度,序号,压力,转速,波长,吸光度,전압,전류,試験力,ストローク,日付",
    ),
    units: [...SYMBOLS, ...list("秒,℃,度,回,毫米")],
    keys: list("測定者,機種,日付,試料名,レンジ,设备,操作员,备注,采样率"),
    things: list("山田,合格,不合格,自動,正常,钢,充电,静置"),
    summaries: list("合計,平均,最小,最大,標準偏差,分散"),
    settings: list("上限値,下限値,基準値"),
    unitsLabel: "単位",
    prose: list("測定データ,試験結果,記録,实验,数据,报告"),
  },
};

/** The language with every letter replaced by another, so that no list knows its words. */
export function scrambled(language: Language, shift: number): Language {
  const scramble = (word: string): string =>
    word.replace(/[a-z]/gi, (letter) => {
      const base = letter < "a" ? 65 : 97;
      return String.fromCharCode(base + (((letter.charCodeAt(0) - base) * 7 + shift) % 26));
    });
  const entries = Object.entries(language).map(([key, words]) => [
    key,
    Array.isArray(words) ? words.map(scramble) : scramble(words),
  ]);
  return Object.fromEntries(entries);
}
