import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a,b,c}from"./chunk-AAPVRG3Z.js";import"./chunk-GY3553XW.js";import"./chunk-PLCQSNIG.js";import"./chunk-77YN2H3X.js";import"./chunk-HFHZAMUV.js";export{b as isPromptfooTable,a as readTable,c as readTableCases};
