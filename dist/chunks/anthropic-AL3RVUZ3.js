import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a,b,c,d,e}from"./chunk-5NRNZS3Q.js";import"./chunk-7RPX2BKU.js";import"./chunk-3OXDYIFK.js";import"./chunk-ICURD5YG.js";import"./chunk-4OJFPQB7.js";import"./chunk-6ZKA23P5.js";import"./chunk-HFHZAMUV.js";export{e as anthropicModel,d as asFailure,a as bodyOf,c as clientOf,b as replyOf};
