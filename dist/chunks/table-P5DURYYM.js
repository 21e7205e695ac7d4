import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a,b,c}from"./chunk-6C5CBGGC.js";import"./chunk-SOCBVPOV.js";import"./chunk-WLVCE42O.js";import"./chunk-BXQ4PWDU.js";import"./chunk-HZ3AIPTG.js";import"./chunk-CJ4OVVUJ.js";import"./chunk-HFHZAMUV.js";export{b as isPromptfooTable,a as readTable,c as readTableCases};
